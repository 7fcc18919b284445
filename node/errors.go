package node

import (
	"errors"
	"fmt"

	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/seat"
)

// The codes of errors and of Problem events. Later releases may add others.
const (
	CodeOption      = "option"      // a setting has a value that it cannot have
	CodeGame        = "game"        // the game is unknown, has other rules, or panicked
	CodeInvite      = "invite"      // the invite is damaged
	CodeNoRoom      = "no_room"     // no such room was found
	CodeManyRooms   = "many_rooms"  // several were; choose one from Browse
	CodeUnreachable = "unreachable" // no member answers
	CodeVersion     = "version"     // the room speaks another protocol
	CodePassword    = "password"    // it is missing or wrong
	CodeFull        = "full"        // the room takes no more members, or objects
	CodeJoined      = "joined"      // the node is in that room already
	CodeRemoved     = "removed"     // the room's owner removed this player
	CodeSnapshot    = "snapshot"    // the room's state cannot be read
	CodeClosed      = "closed"      // the room or the node has ended
	CodeTooLarge    = "too_large"   // an input is over its limit
	CodeRate        = "rate"        // inputs come too fast
	CodeLostSeat    = "lost_seat"   // the seat is no longer this peer's
	CodeRefused     = "refused"     // the room refused an input
	CodeDropped     = "dropped"     // inputs were lost on rejoining
	CodeDesync      = "desync"      // the game differed here, and is being reloaded
	CodeNewKey      = "new_key"     // a running peer has the key of DataDir, so this node took another
	CodeNotOwner    = "not_owner"   // the object is another seat's
	CodeNoObject    = "no_object"   // there is no such object
	CodeLagged      = "lagged"      // events were skipped, since they were not read in time
)

var errClosed = errorf(CodeClosed, "this peer is not in the room")

func errorf(code, format string, args ...any) error {
	return &member.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Code returns the code of an error from this package, or "" if it has none.
func Code(err error) string {
	if coded := (*member.Error)(nil); errors.As(err, &coded) {
		return coded.Code
	}
	return ""
}

// Stack returns the stack of the game's panic that ended a room with err, or
// nil if that is not why it ended.
func Stack(err error) []byte {
	if fault := (*seat.Fault)(nil); errors.As(err, &fault) {
		return fault.Stack
	}
	return nil
}
