package main

type historyCmd struct{}
