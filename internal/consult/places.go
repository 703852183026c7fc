package consult

import "context"

// releasePlace tells other hosts how far the run came.
func (d *driver) releasePlace(context.Context) {}
