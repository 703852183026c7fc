// Package bench measures the real binary beside a floor taken in the same run.
// docs/performance.md has the targets and the method.
package bench
