package change

// flagsOf gives none. A file is copied here only if it cannot be written in place, and then keeps what it can.
func flagsOf(int) uint32 { return 0 }
