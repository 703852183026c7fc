//go:build !windows

package store

func openElsewhere(error) bool { return false }
