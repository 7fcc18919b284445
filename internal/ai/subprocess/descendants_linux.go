package subprocess

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// selfPath still works once the binary has been replaced or deleted.
func selfPath() (string, error) { return "/proc/self/exe", nil }

// adoptOrphans keeps a daemon among our descendants when its parent exits.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

func descendants() []int {
	children := childrenByTask
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		byParent := childrenByScan()
		children = func(pid int) []int { return byParent[pid] }
	}
	all := children(os.Getpid())
	for i := 0; i < len(all); i++ {
		all = append(all, children(all[i])...)
	}
	return all
}

func childrenByTask(pid int) (children []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for word := range strings.FieldsSeq(string(text)) {
			if child, err := strconv.Atoi(word); err == nil {
				children = append(children, child)
			}
		}
	}
	return children
}

// childrenByScan is for kernels built without the children file.
func childrenByScan() map[int][]int {
	byParent := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
			var state string
			var parent int
			if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent); err == nil {
				byParent[parent] = append(byParent[parent], pid)
			}
		}
	}
	return byParent
}

func descendantsMemory() (total int64) {
	for _, pid := range descendants() {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
		var size, resident int64
		if _, err := fmt.Sscan(string(text), &size, &resident); err == nil {
			total += resident * int64(os.Getpagesize())
		}
	}
	return total
}

// killDescendants repeats until none is left, since one may fork meanwhile.
func killDescendants() {
	for range 1000 {
		for _, pid := range descendants() {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		for {
			pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
			if err == syscall.ECHILD {
				return
			}
			if pid <= 0 {
				break
			}
		}
		time.Sleep(2 * time.Millisecond)
	}
}
