package testbed

import (
	"io"
	"net"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"
)

// Relay puts a forwarder between the product and the shared browser, and returns a function that cuts every connection through it.
func (r *Rig) Relay() (drop func()) {
	r.T.Helper()
	browser := strings.TrimPrefix(r.Env["CHATGPT_CDP_URL"], "http://")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(r.T, err)
	r.Env["CHATGPT_CDP_URL"] = "http://" + listener.Addr().String()
	var open sync.Map
	pipe := func(to, from net.Conn) {
		open.Store(from, nil)
		_, _ = io.Copy(to, from)
		_, _ = to.Close(), from.Close()
		open.Delete(from)
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("tcp", browser); err == nil {
				go pipe(near, far)
				go pipe(far, near)
			}
		}
	}()
	r.T.Cleanup(func() { _ = listener.Close() })
	return func() {
		for connection := range open.Range {
			_ = connection.(net.Conn).Close()
		}
	}
}
