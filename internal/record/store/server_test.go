//go:build lab

package store

import (
	"context"
	"database/sql"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestSuiteOnMariaDB(t *testing.T) { runSuite(t, startServer(t, "MariaDB")) }
func TestSuiteOnMySQL(t *testing.T)   { runSuite(t, startServer(t, "MySQL")) }

// findServer returns the first of these programs that calls itself by that name.
func findServer(t *testing.T, name string, programs ...string) string {
	for _, program := range programs {
		if version, err := exec.Command(program, "--version").Output(); err == nil && strings.Contains(string(version), "MariaDB") == (name == "MariaDB") {
			return program
		}
	}
	if os.Getenv("CI") == "true" && runtime.GOOS == "linux" {
		t.Fatal(name + " is not installed")
	}
	t.Skip(name + " is not installed")
	return ""
}

// startServer starts MariaDB or MySQL on a private socket, and returns a maker of empty databases.
func startServer(t *testing.T, name string) func(*testing.T) Source {
	if name == "MySQL" && testing.Short() {
		t.Skip("MySQL is slow to start")
	}
	server := findServer(t, name, "mariadbd", "/usr/sbin/mariadbd", "mysqld", "/usr/sbin/mysqld")
	me, err := user.Current()
	must(t, err)
	dir, err := os.MkdirTemp("", "db") // A socket's path must be short.
	must(t, err)
	socket := filepath.Join(dir, "socket")
	args := []string{"--no-defaults", "--datadir=" + dir + "/data", "--user=" + me.Username, "--innodb-buffer-pool-size=16M", "--log-error=" + dir + "/log"}
	must(t, os.Mkdir(dir+"/data", 0o700))
	if name == "MySQL" {
		args = append(args, "--innodb-redo-log-capacity=8M", "--loose-mysqlx=OFF")
		must(t, exec.Command(server, append(args, "--initialize-insecure")...).Run())
	} else {
		args = append(args, "--innodb-log-file-size=8M", "--skip-grant-tables")
	}
	cmd := exec.Command(server, append(args, "--socket="+socket, "--skip-networking")...)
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
			t.Fatalf("%s did not start:\n%s", name, log)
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
