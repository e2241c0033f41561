package logs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

func fileLogger(t *testing.T, level string) (*Logger, func() []string) {
	path := filepath.Join(t.TempDir(), "traefik.log")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	return New(static.Log{Level: level, FilePath: path}), func() []string {
		content, _ := os.ReadFile(path)
		var lines []string
		for _, line := range strings.Split(string(content), "\n") {
			if line != "" {
				lines = append(lines, strings.TrimSuffix(strings.SplitN(line, " ", 2)[1], " plugin=statuspublisher"))
			}
		}
		return lines
	}
}

func TestFormats(t *testing.T) {
	at := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	for _, c := range []struct {
		settings static.Log
		v2       bool
		want     string
	}{
		{static.Log{NoColor: true}, false, `2026-01-02T03:04:05Z WRN a "b" plugin=statuspublisher`},
		{static.Log{}, false, "\x1b[90m2026-01-02T03:04:05Z\x1b[0m \x1b[33mWRN\x1b[0m a \"b\" plugin=statuspublisher"},
		{static.Log{Format: "json"}, false, `{"level":"warn","plugin":"statuspublisher","time":"2026-01-02T03:04:05Z","message":"a\n\"b\""}`},
		{static.Log{}, true, `time="2026-01-02T03:04:05Z" level=warning msg="a\n\"b\"" plugin=statuspublisher`},
		{static.Log{Format: "json"}, true, `{"level":"warning","plugin":"statuspublisher","time":"2026-01-02T03:04:05Z","msg":"a\n\"b\""}`},
	} {
		log := New(c.settings)
		log.v2 = c.v2
		if got := log.format(at, Warn, "a\n\"b\""); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestLevels(t *testing.T) {
	for level, want := range map[string]int{"": 1, "ERROR": 1, "warn": 2, "INFO": 3, "Debug": 4, "TRACE": 4, "FATAL": 0, "nonsense": 1} {
		log, lines := fileLogger(t, level)
		for _, each := range []Level{Debug, Info, Warn, Error} {
			log.Log(each, "x")
		}
		if got := len(lines()); got != want {
			t.Errorf("level %q lets %d lines through, want %d", level, got, want)
		}
	}
}

func TestAProblemIsLoggedOnceAndResolvedOnce(t *testing.T) {
	log, lines := fileLogger(t, "INFO")
	problems, now := NewProblems(log), time.Hour
	problems.Raise("a", "down", Error, "it is down; fix it")
	problems.Raise("b", "down", Error, "it is down; fix it")
	problems.Clear("a")
	problems.Settle(now)
	problems.Settle(now + time.Hour)
	if len(problems.List()) != 1 {
		t.Fatalf("one owner still has it, but the list is %q", problems.List())
	}

	problems.Clear("b")
	problems.Settle(now + time.Hour)
	problems.Raise("b", "down", Error, "it is down; fix it") // back at once
	problems.Clear("b")
	problems.Settle(now + 2*time.Hour)
	problems.Settle(now + 2*time.Hour + calm)
	problems.Raise("a", "down", Error, "it is down again")

	if got, want := strings.Join(lines(), "|"), "ERR it is down; fix it|INF Resolved: it is down|ERR it is down again"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
