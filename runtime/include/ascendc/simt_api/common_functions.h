#error "hostcore does not support SIMT"
