// The GPU that cpu.py links each module with. Blocks run one after another. The
// threads of a block are fibres, and each runs until a barrier or its end. The
// process exists for one launch, and its exit status is the outcome.

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

// cpu.py knows these.
enum { Finished = 0, Threw = 70, Faulted = 71 };
enum { MaxThreads = 256, StackSize = 64 << 10, PoisonedSize = 2 << 10 };
enum { GenericSpace = 0, PrivateSpace = 5 };

static _Alignas(64) char Stacks[MaxThreads][StackSize];
static ucontext_t Scheduler, Fibres[MaxThreads];
static char Ended[MaxThreads];
static unsigned Thread, BlockX, BlockY;
static void (*Kernel)(void *);
static void *Arguments;

// The start of an HSA dispatch packet.
static _Alignas(64) struct {
  uint16_t Header, Setup, X, Y, Z;
} Block;

static void yield(void) { swapcontext(&Fibres[Thread], &Scheduler); }

static void endThread(void) {
  Ended[Thread] = 1;
  setcontext(&Scheduler);
}

static void runThread(void) {
  Kernel(Arguments);
  endThread();
}

static void runBlock(unsigned Threads) {
  for (Thread = 0; Thread != Threads; ++Thread) {
    // A read of a stack slot whose store was lost must not find a likely value.
    memset(Stacks[Thread] + StackSize - PoisonedSize, 0xA5, PoisonedSize);
    getcontext(&Fibres[Thread]);
    Fibres[Thread].uc_stack.ss_sp = Stacks[Thread];
    Fibres[Thread].uc_stack.ss_size = StackSize;
    makecontext(&Fibres[Thread], runThread, 0);
    Ended[Thread] = 0;
  }
  while (memchr(Ended, 0, Threads))
    for (Thread = 0; Thread != Threads; ++Thread)
      if (!Ended[Thread])
        swapcontext(&Scheduler, &Fibres[Thread]);
}

void run_grid(void (*Launcher)(void *), void *Packed, unsigned GridX,
              unsigned GridY, unsigned SizeX, unsigned SizeY) {
  if (SizeX * SizeY > MaxThreads) {
    dprintf(2, "a block has at most %d threads", MaxThreads);
    _exit(Faulted);
  }
  Kernel = Launcher;
  Arguments = Packed;
  Block.X = SizeX;
  Block.Y = SizeY;
  Block.Z = 1;
  for (BlockY = 0; BlockY != GridY; ++BlockY)
    for (BlockX = 0; BlockX != GridX; ++BlockX)
      runBlock(SizeX * SizeY);
  _exit(Finished);
}

// A CPU forgives what a GPU does not.
void check_access(char *Address, unsigned Alignment, unsigned Space) {
  int IsPrivate = (uintptr_t)Address - (uintptr_t)Stacks[Thread] < StackSize;
  if ((uintptr_t)Address & (Alignment - 1))
    dprintf(2, "%p is not aligned to %u", Address, Alignment);
  else if (Space != GenericSpace && IsPrivate != (Space == PrivateSpace))
    dprintf(2, "%p is not in address space %u", Address, Space);
  else
    return;
  _exit(Faulted);
}

// Stacks and shared memory are in this library, so within 2 GiB of each other.
void *widen_pointer(uint32_t Low) {
  uintptr_t Anchor = (uintptr_t)Stacks;
  return Low ? (void *)(Anchor + (int32_t)(Low - (uint32_t)Anchor)) : NULL;
}

void __assertfail(const char *Message, const char *File, unsigned Line,
                  const char *Function, uint64_t CharSize) {
  dprintf(2, "%s:%u: %s: %s", File, Line, Function, Message);
  _exit(CharSize == 1 ? Threw : Faulted);
}

// The driver's takes a buffer, unlike that of the C library.
int gpu_vprintf(const char *Format, const uint64_t *Values) {
  (void)Values;
  return dprintf(2, "%s", Format);
}

// Older versions of libgcc lack these. A bfloat is returned as a float's low
// half.
float __truncsfbf2(float X) {
  uint32_t Bits;
  memcpy(&Bits, &X, sizeof Bits);
  Bits = X != X ? 0x7FC0 : (Bits + 0x7FFF + (Bits >> 16 & 1)) >> 16;
  memcpy(&X, &Bits, sizeof X);
  return X;
}

// Rounding to odd first makes the second rounding the right one.
float __truncdfbf2(double X) {
  float Near = X;
  uint32_t Bits;
  memcpy(&Bits, &Near, sizeof Bits);
  if (X < Near || X > Near)
    Bits = (Bits - (__builtin_fabs(Near) > __builtin_fabs(X))) | 1;
  memcpy(&Near, &Bits, sizeof Near);
  return __truncsfbf2(Near);
}

void gpu_trap(void) { _exit(Threw); }

unsigned gpu_nvvm_read_ptx_sreg_tid_x(void) { return Thread % Block.X; }
unsigned gpu_nvvm_read_ptx_sreg_tid_y(void) { return Thread / Block.X; }
unsigned gpu_nvvm_read_ptx_sreg_ctaid_x(void) { return BlockX; }
unsigned gpu_nvvm_read_ptx_sreg_ctaid_y(void) { return BlockY; }
unsigned gpu_nvvm_read_ptx_sreg_ntid_x(void) { return Block.X; }
unsigned gpu_nvvm_read_ptx_sreg_ntid_y(void) { return Block.Y; }
void gpu_nvvm_barrier0(void) { yield(); }
void gpu_nvvm_barrier_cta_sync_aligned_all(void) { yield(); }
void gpu_nvvm_membar_cta(void) {}
void gpu_nvvm_membar_gl(void) {}
void gpu_nvvm_membar_sys(void) {}
void gpu_nvvm_exit(void) { endThread(); }

unsigned gpu_amdgcn_workitem_id_x(void) { return Thread % Block.X; }
unsigned gpu_amdgcn_workitem_id_y(void) { return Thread / Block.X; }
unsigned gpu_amdgcn_workgroup_id_x(void) { return BlockX; }
unsigned gpu_amdgcn_workgroup_id_y(void) { return BlockY; }
void *gpu_amdgcn_dispatch_ptr(void) { return &Block; }
void gpu_amdgcn_s_barrier(void) { yield(); }

// This ends all 64 threads of a wavefront.
void gpu_amdgcn_endpgm(void) {
  memset(Ended + Thread / 64 * 64, 1, 64);
  endThread();
}
