// Package process starts programs that outlive the command that started them.
package process
