// Ordinary C++ that prints what it computes. It includes no header, to compile
// quickly.

extern "C" int printf(const char *, ...);
extern "C" int vprintf(const char *, __builtin_va_list);

static void say(const char *Format, ...) {
  __builtin_va_list Arguments;
  __builtin_va_start(Arguments, Format);
  vprintf(Format, Arguments);
  __builtin_va_end(Arguments);
}

struct Wide {
  char Tag;
  __int128 Value;
  long double Extended;
};
Wide Table[2] = {{1, (__int128)3 << 70, 1.25L}, {2, -5, -0.1L}};
__int128 *Second = &Table[1].Value;
thread_local int Depth = 7;

struct Noisy {
  Noisy() { printf("made\n"); }
  virtual ~Noisy() { printf("gone\n"); }
} Global;

template <typename T> __attribute__((noinline)) T twice(T W) {
  W.Value *= 2;
  return W;
}

__attribute__((noinline)) const char *risky(int N) {
  Noisy Local;
  if (N > 1)
    throw N;
  return "calm";
}

int interpret(const char *Code) {
  static void *const Steps[] = {&&stop, &&increment, &&square};
  int Value = 1;
  goto *Steps[*Code++];
increment:
  ++Value;
  goto *Steps[*Code++];
square:
  Value *= Value;
  goto *Steps[*Code++];
stop:
  return Value;
}
extern "C" int original(int N) { return N + Depth; }
extern "C" int renamed(int) __attribute__((alias("original")));

int main(int Count, char **) {
  Wide W = twice(Table[Count - 1]);
  say("%d %ld %Lf %ld\n", W.Tag, (long)(W.Value >> 64), W.Extended,
      (long)*Second);
  for (int N = Count; N < Count + 2; ++N)
    try {
      say("%s\n", risky(N));
    } catch (int Thrown) {
      say("caught %d\n", Thrown);
    }
  int *Numbers = (int *)__builtin_alloca(400 * Count), Sum = 0, Least = 0;
  for (int I = 0; I < 100 * Count; ++I)
    Numbers[I] = I * I % 37 - 20;
  for (int I = 0; I < 100 * Count; ++I)
    Sum += __builtin_abs(Numbers[I]),
        Least = Numbers[I] < Least ? Numbers[I] : Least;
  say("%d %d %d %d %g\n", Sum, Least, interpret("\1\2\1\2"), renamed(Count),
      __builtin_tan(Count));
}
