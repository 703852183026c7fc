// Package process starts programs that outlive the command that started them, and groups that end together.
package process
