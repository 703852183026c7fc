package bench

import (
	"bufio"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/testbed"
)

// BenchmarkHandshake times the MCP server from its start to its reply, against a command that only starts.
func BenchmarkHandshake(b *testing.B) {
	const pairsPerRound = 10
	const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}` + "\n"
	rig := testbed.Offline(b)
	firstLine := func(command, want string) time.Duration {
		cmd := rig.Command(command)
		input, err := cmd.StdinPipe()
		require.NoError(b, err)
		output, err := cmd.StdoutPipe()
		require.NoError(b, err)
		_, err = strings.NewReader(initialize).WriteTo(input)
		require.NoError(b, err)
		start := time.Now()
		require.NoError(b, cmd.Start())
		line, err := bufio.NewReader(output).ReadString('\n')
		elapsed := time.Since(start)
		require.NoError(b, err)
		require.Contains(b, line, want)
		require.NoError(b, input.Close())
		require.NoError(b, cmd.Wait())
		return elapsed
	}

	var floors, handshakes []time.Duration
	for b.Loop() {
		for range pairsPerRound {
			floors = append(floors, firstLine("version", ""))
			handshakes = append(handshakes, firstLine("mcp", "serverInfo"))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianMs(handshakes), "handshake-ms")
	b.ReportMetric(medianMs(handshakes)/medianMs(floors), "handshake/version")
}
