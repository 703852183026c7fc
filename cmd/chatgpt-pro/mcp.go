package main

type mcpCmd struct{}
