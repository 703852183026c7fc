package store

import (
	"os"
	"time"
)

// patiently repeats a step that failed only because another program has the file open, as happens on Windows.
func patiently(busy func(error) bool, step func() error) error {
	err := step()
	for pause := time.Millisecond; busy(err) && pause < 2*time.Second; pause *= 2 {
		time.Sleep(pause)
		err = step()
	}
	return err
}

// Rename moves a file that other processes may be reading.
func Rename(from, to string) error {
	return patiently(openElsewhere, func() error { return os.Rename(from, to) })
}

func readFile(path string) (data []byte, err error) {
	err = patiently(openElsewhere, func() (err error) {
		data, err = os.ReadFile(path)
		return err
	})
	return data, err
}
