package subprocess

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A console's Ctrl-C goes to each process in this list.
func onThisConsole() []uint32 {
	ids := make([]uint32, 256)
	count, _, _ := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetConsoleProcessList").Call(uintptr(unsafe.Pointer(&ids[0])), uintptr(len(ids)))
	return ids[:min(int(count), len(ids))]
}

// As a parent, this starts a child, which says whether they share a console.
func init() {
	switch {
	case len(os.Args) == 3 && os.Args[1] == "child":
		id, _ := strconv.Atoi(os.Args[2])
		fmt.Println(slices.Contains(onThisConsole(), uint32(id)))
	case len(os.Args) == 2 && os.Args[1] == "parent":
		p, err := Start(Spec{Args: []string{os.Args[0], "child", strconv.Itoa(os.Getpid())}})
		if err != nil {
			panic(err)
		}
		shares, err := p.Read(context.Background(), time.Now().Add(time.Minute))
		fmt.Print(len(onThisConsole()), " ", shares, " ", err)
	default:
		return
	}
	os.Exit(0)
}

func TestAProgramDoesNotShareOurCtrlC(t *testing.T) {
	self, _ := os.Executable()
	parent := exec.Command(self, "parent")
	parent.SysProcAttr = &windows.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW} // It has a console, even if we have none.
	if said, err := parent.CombinedOutput(); string(said) != "1 false <nil>" {
		t.Errorf("want the parent alone on its console, got %q, %v", said, err)
	}
}
