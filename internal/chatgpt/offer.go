package chatgpt

import (
	"context"
	"slices"
)

// Offer is what the picker has.
type Offer struct {
	Current Choice   `json:"current"`
	Levels  []string `json:"levels"`
	Models  []string `json:"models"`
	// Locked lists the levels and models that show but cannot be chosen.
	Locked []string `json:"locked"`
}

// Offered reads the whole picker and leaves the choice as it was.
func (p *Page) Offered(ctx context.Context) (Offer, error) {
	offer, err := p.offered(ctx)
	return offer, p.explain(ctx, err)
}

func (p *Page) offered(ctx context.Context) (Offer, error) {
	offer := Offer{Levels: []string{}, Models: []string{}, Locked: []string{}}
	if _, err := p.chatModePicker(ctx, landmarkTimeout); err != nil {
		return offer, err
	}
	state, err := p.openMenu(ctx)
	if err != nil {
		return offer, err
	}
	offer.Current = p.current(state, Choice{})
	if state.Slider != nil {
		if err := p.readSteps(ctx, state, &offer); err != nil {
			return offer, err
		}
	}
	_, _, err = p.explore(ctx, func(k picker) bool {
		levels, models := p.levelRows(k), p.modelRows(k)
		offer.Current = p.current(k, offer.Current)
		offer.Levels, offer.Models = merge(offer.Levels, k.labels(levels)), merge(offer.Models, k.labels(models))
		offer.Locked = merge(offer.Locked, k.labels(slices.DeleteFunc(append(levels, models...), func(place int) bool { return !k.Rows[place].Disabled })))
		return len(offer.Levels) > 0 && len(offer.Models) > 0
	})
	if err == nil {
		_, err = p.closeMenu(ctx)
	}
	return offer, err
}

// readSteps walks the slider from end to end, since it only names the step that it is on.
func (p *Page) readSteps(ctx context.Context, state picker, offer *Offer) error {
	start := state.Slider.Step
	state, _, err := p.sweep(ctx, state, false, func(picker) bool { return false })
	if err != nil {
		return err
	}
	state, _, err = p.sweep(ctx, state, true, func(k picker) bool {
		offer.Levels = merge(offer.Levels, []string{k.stepLabel()})
		if k.Slider.Locked {
			offer.Locked = merge(offer.Locked, []string{k.stepLabel()})
		}
		return false
	})
	if err != nil {
		return err
	}
	return p.slideTo(ctx, state, start)
}
