# The kernel of ../direct_launch, compiled by ccec into a static library that plain g++ links.

ASCEND_HOME_PATH ?= /usr/local/Ascend/ascend-toolkit/latest
KERNEL_FLAGS = -O2 -std=c++17 --cce-aicore-arch=dav-c220-vec --cce-auto-sync \
               -mllvm -cce-aicore-function-stack-size=16000
VPATH = ../direct_launch

test: build/square
	build/square

build/square.o: square.cpp
	mkdir -p build
	ccec -xcce $(KERNEL_FLAGS) -c $< -o $@

build/libkernels.a: build/square.o
	ccec --cce-fatobj-link --cce-build-static-lib $^ -o $@

build/square: main.cpp build/libkernels.a
	g++ -std=c++11 -Wall -Werror -I"$(ASCEND_HOME_PATH)/include" $^ -o $@ \
	    -L"$(ASCEND_HOME_PATH)/lib64" -lruntime -lascendcl

.PHONY: test
