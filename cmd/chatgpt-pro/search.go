package main

type runsSearchCmd struct{}

type runsPruneCmd struct{}
