package archive

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/understudy/understudy/internal/record/store"
)

// LastSave returns the latest of a game's saves that is as wanted, whether it is stored or still waits to be.
// The error is store.ErrEmpty if there is none.
func (k *Archive) LastSave(ctx context.Context, game string, wanted func(*store.Save) bool) (store.Save, error) {
	k.database.mu.Lock()
	waiting := slices.Collect(maps.Values(k.database.saves))
	k.database.mu.Unlock()
	if waiting = slices.DeleteFunc(waiting, func(s *store.Save) bool { return s.Game != game || !wanted(s) }); len(waiting) > 0 {
		return *slices.MaxFunc(waiting, func(a, b *store.Save) int { return a.Date.Compare(b.Date) }), nil
	}
	s, err := store.Read(ctx, k.cfg.Source)
	if err != nil {
		return store.Save{}, err
	}
	defer s.Close()
	saves, err := s.Saves(ctx, game)
	if i := slices.IndexFunc(saves, func(s store.Save) bool { return wanted(&s) }); i >= 0 {
		return s.Load(ctx, saves[i].ID)
	}
	return store.Save{}, cmp.Or(err, store.ErrEmpty)
}
