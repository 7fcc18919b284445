package store

import (
	"context"
	"database/sql"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"testing"
	"time"
)

// startMariaDB starts a server on a private socket, and returns a maker of empty databases.
func startMariaDB(t *testing.T) func(*testing.T) Source {
	server, err := exec.LookPath("mariadbd")
	if err != nil {
		server, err = exec.LookPath("/usr/sbin/mariadbd")
	}
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("MariaDB is not installed")
	}
	must(t, err)
	me, err := user.Current()
	must(t, err)
	dir, err := os.MkdirTemp("", "db") // A socket's path must be short.
	must(t, err)
	socket := filepath.Join(dir, "socket")
	cmd := exec.Command(server, "--no-defaults", "--datadir="+dir, "--socket="+socket, "--user="+me.Username,
		"--skip-networking", "--skip-grant-tables", "--innodb-log-file-size=8M", "--innodb-buffer-pool-size=16M", "--log-error="+dir+"/log")
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_ = os.RemoveAll(dir)
	})
	admin, err := sql.Open("mysql", "root@unix("+socket+")/")
	must(t, err)
	t.Cleanup(func() { _ = admin.Close() })
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for poll := time.Tick(20 * time.Millisecond); admin.PingContext(ctx) != nil; <-poll {
		if ctx.Err() != nil {
			log, _ := os.ReadFile(dir + "/log")
			t.Fatalf("MariaDB did not start:\n%s", log)
		}
	}
	return func(t *testing.T) Source {
		name := filepath.Base(t.Name())
		_, err := admin.Exec("CREATE DATABASE " + name + " CHARACTER SET latin1")
		must(t, err)
		source, err := ParseSource("root@unix(" + socket + ")/" + name)
		must(t, err)
		return source
	}
}
