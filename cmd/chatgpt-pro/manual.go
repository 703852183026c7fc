package main

type runsCompleteCmd struct{}
