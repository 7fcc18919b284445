package bookmark

import (
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/core/wire"
)

// version1 must open for ever.
const version1 = `{"version":1,"id":"00000000000000ff","name":"den","game":"gomoku","secret":"AP8=","members":[{"key":"gAE=","addrs":["/ip4/192.0.2.1/udp/4747/quic-v1"]}]}` + "\n"

var den = Bookmark{ID: 255, Name: "den", Game: "gomoku", Secret: "\x00\xff", Locked: true, Members: []wire.Contact{{Key: "\x80\x01", Addrs: []string{"/ip4/192.0.2.1/udp/4747/quic-v1"}}}}

func TestAFolderKeepsWhatItCannotRead(t *testing.T) {
	dir := In(t.TempDir(), "peer")
	edited := "\uFEFF" + strings.ReplaceAll(strings.Replace(version1, `"name"`, `"Name"`, 1), "\n", "\r\n\r\n")
	for id, text := range []string{version1, edited, `{"version":2}`, version1[:40]} {
		if err := dir.Write(uint64(id), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	list, err := dir.List()
	for i := range list {
		list[i].Written = time.Time{}
	}
	if !reflect.DeepEqual(list, []Bookmark{den, den}) || err == nil || !strings.Contains(err.Error(), "later version") || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %+v, %v", list, err)
	}
	if err := dir.Write(0, nil); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(string(dir)); len(left) != 3 {
		t.Errorf("%d files are left", len(left))
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(version1))
	f.Add((&Bookmark{Invitation: "first invitation", Locked: true, Members: den.Members}).Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		b, err := Parse(data)
		if err != nil {
			return
		}
		if again, err := Parse(b.Encode()); err != nil || !reflect.DeepEqual(b, again) {
			t.Errorf("%+v became %+v: %v", b, again, err)
		}
	})
}
