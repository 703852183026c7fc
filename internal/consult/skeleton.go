package consult

import "context"

func (d *driver) keepSkeleton(context.Context) {}
