package env

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/understudy/understudy/games"
)

const (
	maxFrameBytes = 256 << 20
	// maxBatchTicks is short enough that no step passes over the end of a round.
	maxBatchTicks = 25

	actionBytes, rewardBytes = 2, 4
)

// A batch steps the environments from 0 together, and answers in binary: a line
// that gives the length, and then these, each by environment and then by seat.
type batch struct {
	rewards, terminated, masks, arrays []byte // Parts of answer.

	answer []byte
	window games.Percept // One seat's part of it.
	seed   uint64
	// played counts each environment's episodes.
	played []int
}

func (s *server) resetBatch(r request) ([]byte, error) {
	seats, maskBytes, arrayBytes := r.Envs*s.callers(), len(s.percept.Mask), len(s.percept.Array)
	size := int64(seats) * int64(rewardBytes+1+maskBytes+arrayBytes)
	switch {
	case r.Envs < 1 || r.Envs > maxEnvs:
		return nil, fmt.Errorf("envs must be from 1 to %d", maxEnvs)
	case seats == 0:
		return nil, errors.New("the bots have every seat; lower --bots")
	case size > maxFrameBytes:
		return nil, fmt.Errorf("a batch of %d would take %d MB a step, and the limit is %d", r.Envs, size>>20, maxFrameBytes>>20)
	}
	b := batch{seed: s.Seed, played: make([]int, r.Envs), answer: fmt.Appendf(nil, `{"event":"batch","version":1,"bytes":%d}`+"\n", size)}
	if r.Seed != nil {
		b.seed = *r.Seed
	}
	b.answer = append(b.answer, make([]byte, size)...)
	rest := b.answer[len(b.answer)-int(size):]
	b.rewards, rest = rest[:seats*rewardBytes], rest[seats*rewardBytes:]
	b.terminated, rest = rest[:seats], rest[seats:]
	b.masks, b.arrays = rest[:seats*maskBytes], rest[seats*maskBytes:]
	s.batch, s.Seed = b, b.seed+uint64(r.Envs)
	for env := range r.Envs {
		if err := s.restart(env); err != nil {
			s.batch = batch{}
			return nil, err
		}
	}
	return b.answer, nil
}

// restart gives an environment its next episode. No two have the same seed, and
// the seats take turns to start.
func (s *server) restart(env int) error {
	b := &s.batch
	first, played := b.seed+uint64(env), uint64(b.played[env])
	e, err := s.newEpisode(first+played*uint64(len(b.played)), int(uint16(first+played)))
	if err != nil {
		return err
	}
	b.played[env]++
	e.awaitCaller()
	s.put(env, e)
	s.fillFrame(env, e)
	clear(b.rewards[env*len(e.seats)*rewardBytes:][:len(e.seats)*rewardBytes])
	return nil
}

func (s *server) stepBatch(r request) ([]byte, error) {
	envs, callers := len(s.batch.played), s.callers()
	switch {
	case envs == 0:
		return nil, errors.New("there is no batch; send batch_reset")
	case len(r.Packed) != envs*callers*actionBytes:
		return nil, fmt.Errorf("packed needs %d actions of %d bytes each", envs*callers, actionBytes)
	case r.Ticks < 0 || r.Ticks > maxBatchTicks:
		return nil, fmt.Errorf("ticks must be from 1 to %d", maxBatchTicks)
	}
	action := func(i int) int { return int(binary.LittleEndian.Uint16(r.Packed[i*actionBytes:])) }
	for i := range envs * callers {
		if err := s.checkAction(action(i)); err != nil {
			return nil, fmt.Errorf("env %d, seat %d: %w", i/callers, i%callers, err)
		}
	}
	for env := range envs {
		e := s.episodes[env]
		if e.finished() {
			if err := s.restart(env); err != nil {
				return nil, err
			}
			continue
		}
		for seat := range callers {
			e.Send(seat, s.inputsOf(e, seat, action(env*callers+seat))...)
		}
		e.advance(r.Ticks)
		s.fillFrame(env, e)
	}
	return s.batch.answer, nil
}

// fillFrame has the game write straight into the answer.
func (s *server) fillFrame(env int, e *episode) {
	b, maskBytes, arrayBytes := &s.batch, len(s.percept.Mask), len(s.percept.Array)
	for seat := range e.seats {
		i := env*len(e.seats) + seat
		b.window = games.Percept{Array: b.arrays[i*arrayBytes:][:arrayBytes:arrayBytes], Mask: b.masks[i*maskBytes:][:maskBytes:maskBytes]}
		e.look(seat, &b.window)
		binary.LittleEndian.PutUint32(b.rewards[i*rewardBytes:], uint32(e.seats[seat].reward))
		b.terminated[i] = 0
		if e.seats[seat].terminated {
			b.terminated[i] = 1
		}
	}
}
