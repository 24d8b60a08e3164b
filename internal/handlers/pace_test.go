package handlers_test

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"
)

func TestSlowClientsTimeOut(t *testing.T) {
	s := start(t, "--client-timeout=200ms")
	const post = "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100000\r\n\r\n"
	for name, c := range map[string]struct{ opening, drip, want string }{
		"stalled headers": {opening: "GET /healthz HTTP/1.1\r\n"},
		"stalled upload":  {opening: fmt.Sprintf(post, "/v1/datasets") + "id,x\na,1\n", want: "HTTP/1.1 408"},
		"trickled job":    {opening: fmt.Sprintf(post, "/v1/jobs"), drip: " "},
		"unread body":     {opening: fmt.Sprintf(post, "/nowhere"), want: "HTTP/1.1 404"},
	} {
		t.Run(name, func(t *testing.T) {
			conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close()
			go func() {
				for _, err := io.WriteString(conn, c.opening); err == nil && c.drip != ""; _, err = io.WriteString(conn, c.drip) {
					time.Sleep(20 * time.Millisecond)
				}
			}()
			deadline := time.Now().Add(20 * time.Second)
			_ = conn.SetReadDeadline(deadline)
			if reply, err := io.ReadAll(conn); time.Now().After(deadline) || !strings.HasPrefix(string(reply), c.want) {
				t.Errorf("got %q, %v; want %q and a closed connection", reply, err, c.want)
			}
		})
	}
	s.Do("GET /v1/datasets", "").Expect(200, `"datasets":[]`)
}

func TestWaitingIsNotStalling(t *testing.T) {
	s := start(t, "--client-timeout=500ms")
	request, _ := endless(s)
	s.Do("POST /v1/jobs?wait=1m", `{"time_limit": "1200ms", `+request[1:]).Expect(202, `"status":"failed"`)
}
