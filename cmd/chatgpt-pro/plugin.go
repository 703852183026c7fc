package main

type pluginCmd struct{}
