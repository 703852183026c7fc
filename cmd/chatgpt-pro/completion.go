package main

type completionCmd struct{}
