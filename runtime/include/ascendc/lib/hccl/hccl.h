#error "hostcore does not support HCCL"
