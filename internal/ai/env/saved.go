package env

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"strconv"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/module/abi"
	"github.com/understudy/understudy/internal/session"
)

// A saved state is its version, what it is a state of, the seed, the match, the
// tick, any result, the game's own save, and a CRC-32 of all those.
const stateVersion = 1

// subject is the same wherever a saved state can be loaded.
func (c *Config) subject() string {
	return fmt.Sprintf("%s, rules %d, for %d, with %v", c.Type.Name, c.Type.Rules, c.Players, c.Options)
}

func (s *server) save(r request) ([]byte, error) {
	e := s.episodes[r.Env]
	if e == nil {
		return nil, errNoEpisode
	}
	var w games.Writer
	w.Int(stateVersion)
	played := s.Config
	played.Type = e.Type
	w.Text(played.subject())
	w.Uint64(e.Setup.Seed)
	w.Int(e.Setup.Match)
	w.Int(e.Tick)
	abi.PutOutput(&w, &games.Output{Result: e.Result})
	if e.Game().Save(&w); w.Err() != nil {
		return nil, w.Err()
	}
	state := binary.LittleEndian.AppendUint32(w.Data, crc32.ChecksumIEEE(w.Data))
	if base64.StdEncoding.EncodedLen(len(state)) > maxLine-1024 {
		return nil, fmt.Errorf("the state is too large to be loaded from a line of %d MB", maxLine>>20)
	}
	// A bot's mind cannot be saved, so the original goes on just as a copy will.
	e.renewBots()
	answer := map[string]any{"state": state}
	if r.Env < len(s.batch.next) {
		answer["next"] = strconv.FormatUint(s.batch.next[r.Env], 10)
	}
	return session.AppendObject(nil, "saved", answer), nil
}

var errBadState = errors.New("state is not one that save gave")

func (s *server) load(r request) ([]byte, error) {
	body := r.State[:max(len(r.State)-crc32.Size, 0)]
	if !bytes.Equal(r.State[len(body):], binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(body))) {
		return nil, errBadState
	}
	saved := games.Reader{Data: body}
	if saved.Int() > stateVersion {
		return nil, errors.New("state is from a newer version of understudy")
	}
	// An episode that was saved under earlier rules goes on under them.
	subject, played := saved.Text(len(body)), s.Config
	for _, earlier := range s.Type.Earlier {
		if subject != played.subject() {
			played.Type = earlier
		}
	}
	if subject != played.subject() {
		return nil, fmt.Errorf("state is of %.200q, and this is %s", subject, s.subject())
	}
	e, err := played.newEpisode(saved.Uint64(), saved.IntIn(0, math.MaxUint16))
	if err != nil {
		return nil, err
	}
	e.Resume(saved.IntIn(0, math.MaxInt32))
	abi.GetOutput(&saved, &e.Output)
	if saved.Err() != nil || e.Game().Load(&saved) != nil || saved.End() != nil {
		e.Close()
		return nil, errBadState
	}
	e.renewBots()
	e.settle(s.percept)
	s.put(r.Env, e)
	if r.Next != nil && r.Env < len(s.batch.next) {
		s.batch.next[r.Env] = *r.Next
	}
	return s.describe(e, r.Arrays, false), nil
}
