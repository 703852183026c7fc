package mcptool

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// MaxMessageBytes bounds one message, on either transport.
const MaxMessageBytes = 4 << 20

// Stdio is the SDK's line transport, except that a bad line is answered and does not end the session.
func Stdio(in io.Reader, out io.Writer) mcp.Transport {
	reader, valid := io.Pipe()
	shared := &lineWriter{out: out}
	go func() { valid.CloseWithError(sift(bufio.NewReaderSize(in, MaxMessageBytes), valid, shared)) }()
	return &mcp.IOTransport{Reader: reader, Writer: shared}
}

func sift(in *bufio.Reader, valid, replies io.Writer) error {
	for {
		line, end := in.ReadSlice('\n')
		var err error
		if errors.Is(end, bufio.ErrBufferFull) {
			for errors.Is(end, bufio.ErrBufferFull) {
				_, end = in.ReadSlice('\n')
			}
			err = refuse(replies, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is over the limit of %d bytes", MaxMessageBytes))
		} else {
			err = pass(bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))), valid, replies)
		}
		if err != nil {
			return err
		}
		if end != nil {
			return end
		}
	}
}

func pass(line []byte, valid, replies io.Writer) error {
	if len(line) == 0 {
		return nil
	}
	if !json.Valid(line) {
		return refuse(replies, jsonrpc.CodeParseError, "the line is not JSON")
	}
	if _, err := jsonrpc.DecodeMessage(line); err != nil {
		return refuse(replies, jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message")
	}
	_, err := fmt.Fprintf(valid, "%s\n", line)
	return err
}

func refuse(replies io.Writer, code int, why string) error {
	_, err := fmt.Fprintf(replies, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, why)
	return err
}

// lineWriter keeps a refusal from landing inside one of the SDK's messages.
type lineWriter struct {
	mutex sync.Mutex
	out   io.Writer
}

func (w *lineWriter) Write(line []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.out.Write(line)
}

func (w *lineWriter) Close() error { return nil }
