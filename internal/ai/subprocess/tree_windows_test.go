package subprocess

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var kernel = windows.NewLazySystemDLL("kernel32.dll")

// A console's Ctrl-C goes to each process in this list.
func onThisConsole() []uint32 {
	ids := make([]uint32, 256)
	count, _, _ := kernel.NewProc("GetConsoleProcessList").Call(uintptr(unsafe.Pointer(&ids[0])), uintptr(len(ids)))
	return ids[:min(int(count), len(ids))]
}

func init() {
	if len(os.Args) == 3 && os.Args[1] == "shares" {
		id, _ := strconv.Atoi(os.Args[2])
		fmt.Println(slices.Contains(onThisConsole(), uint32(id)))
		os.Exit(0)
	}
}

func TestAProgramDoesNotShareOurCtrlC(t *testing.T) {
	_, _, _ = kernel.NewProc("AllocConsole").Call() // It fails if there is one already.
	if len(onThisConsole()) == 0 {
		t.Skip("there is no console to share")
	}
	self, _ := os.Executable()
	p, err := Start(Spec{Args: []string{self, "shares", strconv.Itoa(os.Getpid())}})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	if shares, err := p.Read(t.Context(), time.Now().Add(time.Minute)); shares != "false" {
		t.Errorf("it shares the console: %s, %v", shares, err)
	}
}
