// A runtime for the generated programs, whose collector runs at every safepoint
// and poisons what it frees.
//
//   runtime collect|keep LIBRARY SEED...
//
// For each seed it prints a line with the seed and either a digest of all that
// the program did, or the first fault. `keep` never collects: it is for
// programs that are not lowered, whose intrinsics are defined here too.
//
// The facts, such as TASK_GCSTACK, come from the compiler's command line.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <inttypes.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#define ALIAS(Name, Target)                                                    \
  __asm__(".globl " Name "\n.type " Name ", @function\n.set " Name ","         \
          " " Target)

typedef uint64_t word;

enum { NoMemory, MemoryOfBits, MemoryOfReferences };
struct type {
  _Alignas(16) word Words;
  word References; // A bit for each word.
  word Memory;
  word Dirty; // The program clears the references, not the allocator.
};

struct node {
  struct node *Left, *Right, *Constant;
  word Number;
};

enum { MemoryLength = 4 };
struct memory {
  word Length;
  struct node **Data;
};

// What precedes an object. The low bits of its tag are 0 while it is young, 3
// once it has survived a collection, and 1 after a write barrier queued it.
struct header {
  struct header *Next;
  word Size;
  word Epoch; // Of the last collection that reached it.
  word Tag;
};
enum { Young = 0, Queued = 1, Old = 3, TagBits = 15, Poison = 0xdb };

struct frame {
  word Count; // Times 4.
  struct frame *Below;
  void *Slots[];
};

struct handler {
  sigjmp_buf Jump;
  struct handler *Outer;
  struct frame *Top;
};
_Static_assert(sizeof(struct handler) <= HANDLER_SIZE, "handler-size");

static const struct type NodeType = {4, 7, NoMemory, false};
static const struct type MemoryType = {2, 0, MemoryOfReferences, false};

static _Alignas(16) char Heap[32 << 20];
static size_t HeapUsed;
static struct header *Objects;
static word Epoch, Digest;
static bool Collects;
static sigjmp_buf Driver;
static const char *Fault;
static struct handler *Handler;

static void *Task[32], *ThreadState[32];
static struct frame **const Stack = (struct frame **)&Task[TASK_GCSTACK / 8];

// What the runtime itself keeps alive.
static struct node *Arguments[2], *Held[2];
static struct memory *ArgumentMemory;
struct node *binding, *permanent;

// The only thread-local variable, and so at TLS_OFFSET from the thread pointer.
__thread struct frame **ThreadStack;
intptr_t jl_image_tls_offset = TLS_OFFSET, jl_pgcstack_key_slot;
void *jl_pgcstack_func_slot;

static _Noreturn void fail(const char *Reason) {
  Fault = Reason;
  siglongjmp(Driver, 1);
}

static void onSignal(int Signal) {
  fail(Signal == SIGVTALRM ? "no end" : "crash");
}

//===-- The collector -----------------------------------------------------===//

static struct header *headerOf(void *Object) {
  return (struct header *)Object - 1;
}

static void mark(void *Object, const struct header *Parent) {
  Dl_info Image;
  if (!Object)
    return;
  if ((word)((char *)Object - Heap) >= HeapUsed || (word)Object & TagBits) {
    // Types are not in the heap.
    if ((word)Object & TagBits || !dladdr(Object, &Image))
      fail("the collector met something that is not an object");
    return;
  }
  struct header *H = headerOf(Object);
  if (H->Epoch > Epoch)
    fail("the collector met a freed object");
  if (Parent && (Parent->Tag & TagBits) == Old && (H->Tag & TagBits) == Young)
    fail("a write barrier is missing");
  if (H->Epoch == Epoch)
    return;
  H->Epoch = Epoch;

  const struct type *Type = (const struct type *)(H->Tag & ~(word)TagBits);
  if (8 * Type->Words > H->Size)
    fail("an object is too small for its type");
  for (word I = 0; I != Type->Words; ++I)
    if (Type->References >> I & 1)
      mark(((void **)Object)[I], H);
  const struct memory *Memory = Object;
  if (Type->Memory == MemoryOfReferences)
    for (word I = 0; I != Memory->Length; ++I)
      mark(Memory->Data[I], H);
}

void collect(void) {
  if (!Collects)
    return;
  ++Epoch;
  void *Roots[] = {Arguments[0], Arguments[1], ArgumentMemory, Held[0],
                   Held[1],      binding,      permanent};
  for (size_t I = 0; I != sizeof Roots / sizeof *Roots; ++I)
    mark(Roots[I], NULL);
  for (const struct frame *Frame = *Stack; Frame; Frame = Frame->Below)
    for (word I = 0; I != Frame->Count / 4; ++I)
      mark(Frame->Slots[I], NULL);

  for (struct header **Link = &Objects, *H; (H = *Link);) {
    if (H->Epoch == Epoch) {
      H->Tag |= Old;
      Link = &H->Next;
    } else {
      *Link = H->Next;
      memset(H, Poison, sizeof *H + H->Size);
    }
  }
}

// Memory is not used again within a run, so the poison stays.
static void *allocate(word Size, const struct type *Type) {
  collect();
  struct header *H = (struct header *)(Heap + HeapUsed);
  word Taken = (sizeof *H + Size + TagBits) & ~(word)TagBits;
  if (Taken > sizeof Heap - HeapUsed)
    fail("the heap is full");
  HeapUsed += Taken;
  *H = (struct header){Objects, Size, Epoch, (word)Type};
  Objects = H;
  return memset(H + 1, Type && Type->Dirty ? Poison : 0, Size);
}

static struct memory *allocateMemory(word Bytes, const struct type *Type) {
  struct memory *Memory = allocate(sizeof *Memory + Bytes, Type);
  Memory->Data = (struct node **)(Memory + 1);
  return Memory;
}

//===-- What lowered code calls -------------------------------------------===//

static void *checkedAllocate(void *State, word Size, const struct type *Type) {
  if (State != ThreadState)
    fail("an allocator got another thread state");
  void *Object = allocate(Size, Type);
  // The caller writes the tag.
  headerOf(Object)->Tag = 0;
  return Object;
}

// Julia 1.10 passes no type.
void *ijl_gc_pool_alloc(void *State, int Pool, int Cell) {
  return checkedAllocate(State, Cell - 8, NULL);
}
void *ijl_gc_big_alloc(void *State, word Size) {
  return checkedAllocate(State, Size - 8, NULL);
}
void *ijl_gc_small_alloc(void *State, int Pool, int Cell, struct type *Type) {
  return checkedAllocate(State, Cell - 8, Type);
}
void *ijl_gc_alloc_typed(void *State, word Size, struct type *Type) {
  return checkedAllocate(State, Size, Type);
}
void *jl_alloc_genericmemory_unchecked(void *State, word Bytes,
                                       struct type *Type) {
  struct memory *Memory = allocateMemory(Bytes, Type);
  memset(Memory->Data, Poison, Bytes);
  return Memory;
}
void ijl_gc_queue_root(void *Object) { headerOf(Object)->Tag ^= Old ^ Queued; }
ALIAS("ijl_gc_pool_alloc_instrumented", "ijl_gc_small_alloc");
ALIAS("ijl_gc_big_alloc_instrumented", "ijl_gc_big_alloc");
ALIAS("ijl_gc_small_alloc_reset_safe", "ijl_gc_small_alloc");
ALIAS("ijl_gc_big_alloc_reset_safe", "ijl_gc_big_alloc");
ALIAS("ijl_gc_alloc_typed_reset_safe", "ijl_gc_alloc_typed");
ALIAS("ijl_gc_queue_root_reset_safe", "ijl_gc_queue_root");

// From Julia 1.11 on, the task comes before the argument that matters.
void ijl_enter_handler(void *First, void *Second) {
  struct handler *New = First == Task ? Second : First;
  for (const struct handler *H = Handler; H; H = H->Outer)
    if (H == New)
      fail("two handlers share a buffer");
  collect();
  New->Outer = Handler;
  New->Top = *Stack;
  Handler = New;
}
void ijl_pop_handler_noexcept(void *First, int Second) {
  for (int N = First == Task ? Second : (int)(word)First; N; --N)
    Handler = Handler->Outer;
}
void ijl_pop_handler(void *First, int Second) {
  ijl_pop_handler_noexcept(First, Second);
  collect();
}

void note(word Number) {
  collect();
  Digest = (Digest ^ Number) * 1099511628211U;
}

word root_and_read(struct node *Node) {
  Held[0] = Node;
  collect();
  Held[0] = NULL;
  return Node->Number;
}

_Noreturn void ijl_throw(struct node *Exception) {
  note(root_and_read(Exception));
  if (!Handler)
    siglongjmp(Driver, 1);
  *Stack = Handler->Top;
  siglongjmp(Handler->Jump, 1);
}

//===-- What the programs call --------------------------------------------===//

word twice(word Number) {
  collect();
  return 2 * Number;
}

void throw_if_odd(word Number) {
  if (Number % 2)
    ijl_throw(permanent);
}

word read_raw(const word *Address) {
  collect();
  return *Address;
}
ALIAS("read_derived", "read_raw");

struct node *make_node(struct node *Left, struct node *Right) {
  struct node *Node = allocate(sizeof *Node, &NodeType);
  *Node = (struct node){Left, Right, Right, 3 * Left->Number + Right->Number};
  return Node;
}

struct memory *make_memory(struct node *Node) {
  struct memory *Memory = allocateMemory(8 * MemoryLength, &MemoryType);
  for (; Memory->Length != MemoryLength; Node = Node->Left)
    Memory->Data[Memory->Length++] = Node;
  return Memory;
}

// An sret argument is passed first and returned.
struct node **make_two(struct node **Result, struct node *Node) {
  Held[1] = make_node(Node, Node->Left);
  Result[1] = make_node(Node->Right, Node);
  Result[0] = Held[1];
  Held[1] = NULL;
  return Result;
}

word *make_three(word *Result, struct node **Roots, struct node *Node) {
  memcpy(Result, make_two(Roots, Node), 16);
  Result[2] = Node->Number;
  return Result;
}

static struct node *generic(struct node *Function, struct node **Boxed,
                            int Count, int Expected) {
  if (Count != Expected)
    fail("a generic call has another number of arguments");
  struct node *Result = make_node(Function, permanent);
  for (int I = 0; I != Count; ++I)
    Result->Number = 5 * Result->Number + Boxed[I]->Number;
  return Result;
}
#define GENERIC(N)                                                             \
  struct node *generic##N(struct node *F, struct node **Boxed, int Count) {    \
    return generic(F, Boxed, Count, N);                                        \
  }
GENERIC(0)
GENERIC(1)
GENERIC(3)

//===-- The intrinsics, for programs that are not lowered -----------------===//

void *getStack(void) { return Stack; }
void *allocateObject(void *Owner, word Size, struct type *Type) {
  return allocate(Size, Type);
}
void *allocateArray(void *Owner, word Bytes, struct type *Type, word Length) {
  struct memory *Memory = allocateMemory(Bytes, Type);
  Memory->Length = Length;
  return Memory;
}
word getType(void *Object) { return headerOf(Object)->Tag; }
void *getFirst(void *First) { return First; }
void *getSecond(void *First, void *Second) { return Second; }
int getZero(void) { return 0; }

static struct node *callGeneric(void *Target, void *Function, va_list Rest) {
  struct node *Boxed[3];
  int Count = Target == generic3 ? 3 : Target == generic1;
  for (int I = 0; I != Count; ++I)
    Boxed[I] = va_arg(Rest, struct node *);
  return generic(Function, Boxed, Count, Count);
}
struct node *call(void *Target, void *Function, ...) {
  va_list Rest;
  va_start(Rest, Function);
  struct node *Result = callGeneric(Target, Function, Rest);
  va_end(Rest);
  return Result;
}
struct node *callWithExtra(void *Target, void *Extra, void *Function, ...) {
  va_list Rest;
  va_start(Rest, Function);
  struct node *Result = callGeneric(Target, Function, Rest);
  va_end(Rest);
  return Result;
}

struct change {
  word Old, New;
} modify(word *Place, word (*Operation)(word, word), char Ordering, char Scope,
         word Operand) {
  word Before = *Place;
  return (struct change){Before, *Place = Operation(Before, Operand)};
}

// The caller then calls setjmp on the result.
struct handler *enter_new_handler(void) {
  struct handler *New = allocate(sizeof *New, NULL);
  ijl_enter_handler(New, NULL);
  return New;
}

ALIAS("julia.get_pgcstack", "getStack");
ALIAS("julia.gc_alloc_obj", "allocateObject");
ALIAS("julia.gc_alloc_memory", "allocateArray");
ALIAS("julia.typeof", "getType");
ALIAS("julia.blackbox", "getFirst");
ALIAS("julia.pointer_from_objref", "getFirst");
ALIAS("julia.gc_loaded", "getSecond");
ALIAS("julia.write_barrier", "getZero");
ALIAS("julia.object_write_barrier", "getZero");
ALIAS("julia.field_write_barrier.p11", "getZero");
ALIAS("julia.field_write_barrier.p13", "getZero");
ALIAS("julia.safepoint", "getZero");
ALIAS("julia.cancellation_point", "getZero");
ALIAS("julia.cpu.have_fma.f32", "getZero");
ALIAS("julia.cpu.have_fma.f64", "getZero");
ALIAS("julia.call", "call");
ALIAS("julia.call2", "callWithExtra");
ALIAS("julia.call3", "call");
ALIAS("julia.atomicmodify.i64.p11", "modify");

//===-- The driver --------------------------------------------------------===//

typedef word program(struct frame **, struct node *, struct node *,
                     struct memory *, struct node **, word);

static void noteGraph(const struct node *Node, int Depth) {
  Digest = (Digest ^ Node->Number) * 1099511628211U;
  if (Depth) {
    noteGraph(Node->Left, Depth - 1);
    noteGraph(Node->Right, Depth - 1);
  }
}

static void run(program *Program, word Input) {
  HeapUsed = 0;
  Objects = NULL;
  Handler = NULL;
  *Stack = NULL;
  binding = permanent = Arguments[0] = Arguments[1] = Held[0] = Held[1] = NULL;
  ArgumentMemory = NULL;

  permanent = allocate(sizeof *permanent, &NodeType);
  *permanent = (struct node){permanent, permanent, permanent, 11};
  binding = make_node(permanent, permanent);
  Arguments[0] = make_node(binding, permanent);
  Arguments[1] = make_node(Arguments[0], binding);
  ArgumentMemory = make_memory(Arguments[1]);

  if (!sigsetjmp(Driver, true)) {
    word Result = Program(Stack, Arguments[0], Arguments[1], ArgumentMemory,
                          Arguments, Input);
    if (*Stack || Handler || ((char *)ThreadState)[TLS_GC_STATE])
      fail("a frame, a handler or the GC state is left behind");
    note(Result);
    noteGraph(binding, 2);
    noteGraph(Arguments[0], 2);
    noteGraph(Arguments[1], 2);
  }
}

int main(int Count, char **Words) {
  void *Library = Count > 2 ? dlopen(Words[2], RTLD_NOW) : NULL;
  if (!Library) {
    fprintf(stderr, "%s\n", Count > 2 ? dlerror() : "no library is named");
    return 1;
  }
  Collects = !strcmp(Words[1], "collect");
  ThreadStack = Stack;
  Task[TASK_PTLS / 8] = ThreadState;
  ThreadState[TLS_SAFEPOINT / 8] = &Epoch;
  const int Signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGVTALRM};
  for (size_t I = 0; I != sizeof Signals / sizeof *Signals; ++I)
    signal(Signals[I], onSignal);

  for (int I = 3; I != Count; ++I) {
    char Name[64];
    snprintf(Name, sizeof Name, "run_%s", Words[I]);
    program *Program = (program *)dlsym(Library, Name);
    Digest = 0;
    Fault = NULL;
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {10, 0}}, NULL);
    for (word Input = 1; Input <= 6 && !Fault; ++Input)
      run(Program, Input * 0x9e3779b97f4a7c15U);
    if (Fault)
      printf("%s fault: %s\n", Words[I], Fault);
    else
      printf("%s %016" PRIx64 "\n", Words[I], Digest);
  }
}
