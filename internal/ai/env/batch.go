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

	// From this version of a frame on, the flag of a seat that is truncated is 2.
	truncatingVersion = 2
)

// A batch steps the environments from 0 together, and answers in binary: a line
// that gives the length, and then these, each by environment and then by seat.
type batch struct {
	rewards, terminated, masks, arrays []byte // Parts of answer.

	answer []byte
	window games.Percept // One seat's part of it.
	// next has a counter for each environment, from which its episodes get their seeds.
	next    []uint64
	version int
}

func mix(n uint64) uint64 {
	random := games.Rand(n)
	return random.Uint64()
}

// firstCounter is far from that of any other seed or environment. Its low bits say which seat starts.
func firstCounter(seed uint64, env int) uint64 {
	return mix(mix(seed)+uint64(env))<<16 | uint64(uint16(seed+uint64(env)))
}

func (s *server) checkReset(r request, size int64) error {
	switch {
	case r.Envs < 1 || r.Envs > maxEnvs:
		return fmt.Errorf("envs must be from 1 to %d", maxEnvs)
	case s.callers() == 0:
		return errors.New("the bots have every seat; lower --bots")
	case size > maxFrameBytes:
		return fmt.Errorf("a batch of %d would take %d MB a step, and the limit is %d", r.Envs, size>>20, maxFrameBytes>>20)
	case r.Version < 0 || r.Version > truncatingVersion:
		return fmt.Errorf("version must be 1 or %d; upgrade understudy for a later one", truncatingVersion)
	case r.Seeds != nil && (len(r.Seeds) != r.Envs || r.Seed != nil):
		return fmt.Errorf("seeds needs a number or null for each of the %d games, and no seed beside it", r.Envs)
	case r.Mask != nil && (len(r.Mask) != r.Envs || len(s.batch.next) != r.Envs):
		return fmt.Errorf("mask needs true or false for each of the %d games, after a reset of them all", r.Envs)
	}
	return nil
}

func (s *server) resetBatch(r request) ([]byte, error) {
	seats, maskBytes, arrayBytes := r.Envs*s.callers(), len(s.percept.Mask), len(s.percept.Array)
	size := int64(seats) * int64(rewardBytes+1+maskBytes+arrayBytes)
	if err := s.checkReset(r, size); err != nil {
		return nil, err
	}
	b := batch{next: s.batch.next, version: max(r.Version, 1)}
	for env := len(b.next); env < r.Envs; env++ {
		b.next = append(b.next, firstCounter(s.Seed, env))
	}
	b.answer = append(fmt.Appendf(nil, `{"event":"batch","version":%d,"bytes":%d}`+"\n", b.version, size), make([]byte, size)...)
	rest := b.answer[len(b.answer)-int(size):]
	b.rewards, rest = rest[:seats*rewardBytes], rest[seats*rewardBytes:]
	b.terminated, rest = rest[:seats], rest[seats:]
	b.masks, b.arrays = rest[:seats*maskBytes], rest[seats*maskBytes:]
	b.next = b.next[:r.Envs]
	s.batch = b
	for env := range r.Envs {
		switch {
		case r.Mask != nil && !r.Mask[env]:
			s.fillFrame(env, s.episodes[env])
			continue
		case r.Seed != nil:
			b.next[env], s.Seed = firstCounter(*r.Seed, env), mix(*r.Seed)
		case r.Seeds != nil && r.Seeds[env] != nil:
			b.next[env] = firstCounter(*r.Seeds[env], 0)
		}
		if err := s.restart(env); err != nil {
			s.batch = batch{}
			return nil, err
		}
	}
	return b.answer, nil
}

// restart gives an environment its next episode. The seats take turns to start.
func (s *server) restart(env int) error {
	b := &s.batch
	e, err := s.newEpisode(mix(b.next[env]), int(uint16(b.next[env])))
	if err != nil {
		return err
	}
	b.next[env]++
	e.deal()
	e.awaitCaller()
	s.put(env, e)
	s.fillFrame(env, e)
	clear(b.rewards[env*len(e.seats)*rewardBytes:][:len(e.seats)*rewardBytes])
	return nil
}

func (s *server) stepBatch(r request) ([]byte, error) {
	envs, callers := len(s.batch.next), s.callers()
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
		switch standing := e.seats[seat]; {
		case standing.truncated && b.version >= truncatingVersion:
			b.terminated[i] = 2
		case standing.terminated:
			b.terminated[i] = 1
		default:
			b.terminated[i] = 0
		}
	}
}
