package store

import (
	"database/sql"
	"errors"
	"net"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	_ "modernc.org/sqlite" // The driver.
)

// A Source is where a store is. It prints without its password.
type Source struct {
	path  string // of a SQLite file
	mysql *mysql.Config
}

// File returns the source of a SQLite file.
func File(path string) Source { return Source{path: path} }

// errDSN quotes nothing, since any part of a mistyped DSN may be the password.
var errDSN = errors.New("the database is not understood; write --db USER:PASSWORD@tcp(HOST:PORT)/NAME, mysql://USER:PASSWORD@HOST:PORT/NAME, or the path of a SQLite file")

// ParseSource reads a MySQL DSN or URL, or a SQLite file's path.
func ParseSource(dsn string) (Source, error) {
	dsn = strings.TrimSpace(dsn)
	scheme, rest, _ := strings.Cut(dsn, ":")
	scheme, rest = strings.ToLower(scheme), strings.TrimPrefix(rest, "//")
	hasScheme := strings.Contains(dsn, "://")
	switch {
	case (scheme == "sqlite" || scheme == "file") && rest != "" && !strings.Contains(rest, "@tcp("):
		return File(rest), nil
	case hasScheme && (scheme == "mysql" || scheme == "mariadb"):
		if !strings.Contains(rest, "tcp(") && !strings.Contains(rest, "unix(") {
			return parseURL(dsn)
		}
		dsn = rest
	case dsn == "" || hasScheme && !strings.Contains(dsn, "@tcp("):
		return Source{}, errDSN
	case !strings.ContainsAny(dsn[len(filepath.VolumeName(dsn)):], ":@") && !strings.Contains(dsn, "tcp(") && !strings.Contains(dsn, "unix("):
		return File(dsn), nil
	}
	return parseDSN(dsn)
}

func parseURL(text string) (Source, error) {
	u, err := url.Parse(text)
	if err != nil || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return Source{}, errDSN
	}
	source, err := parseDSN("tcp(" + u.Host + ")" + u.EscapedPath() + "?" + u.RawQuery)
	if err == nil {
		source.mysql.User = u.User.Username()
		source.mysql.Passwd, _ = u.User.Password()
	}
	return source, err
}

func parseDSN(dsn string) (_ Source, err error) {
	defer func() {
		if recover() != nil { // The driver panics at a parameter that it once had.
			err = errDSN
		}
	}()
	cfg, err := mysql.ParseDSN(dsn)
	if err != nil || cfg.DBName == "" || !strings.HasPrefix(cfg.Net, "tcp") && cfg.Net != "unix" {
		return Source{}, errDSN
	}
	if _, _, err := net.SplitHostPort(cfg.Addr); err != nil && cfg.Net != "unix" {
		return Source{}, errDSN
	}
	cfg.Logger = &mysql.NopLogger{}
	if cfg.Timeout == 0 {
		cfg.Timeout = 3 * time.Second
	}
	// A commit takes no context, so only these end one that hangs.
	cfg.ReadTimeout, cfg.WriteTimeout = 30*time.Second, 30*time.Second
	return Source{mysql: cfg}, nil
}

func (s Source) String() string {
	if s.mysql != nil {
		return s.mysql.Addr + "/" + s.mysql.DBName
	}
	return s.path
}

// connect opens no connection yet. SQLite keeps its rollback journal: unlike
// WAL, that needs no write to open, and works in a read-only folder.
func (s Source) connect() (*sql.DB, error) {
	if s.mysql != nil {
		connector, err := mysql.NewConnector(s.mysql)
		if err != nil {
			return nil, errDSN
		}
		return sql.OpenDB(connector), nil
	}
	path := strings.NewReplacer("%", "%25", "?", "%3f", "#", "%23").Replace(filepath.ToSlash(filepath.Clean(s.path)))
	if strings.HasPrefix(path, "//") {
		path = "//" + path // SQLite would take the server of a Windows share for the URI's host.
	}
	return sql.Open("sqlite", "file:"+path+"?_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=cache_size(-512)")
}

// isAlreadyThere stands in for IF NOT EXISTS, which MySQL lacks for a column or an index.
func isAlreadyThere(err error) bool {
	const duplicateColumn, duplicateIndex = 1060, 1061
	return errors.Is(err, &mysql.MySQLError{Number: duplicateColumn}) || errors.Is(err, &mysql.MySQLError{Number: duplicateIndex})
}
