// Ordinary C++ that prints what it computes. It includes no header, to compile
// quickly.

extern "C" int printf(const char *, ...);
extern "C" int vprintf(const char *, __builtin_va_list);

static void say(const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  vprintf(format, arguments);
  __builtin_va_end(arguments);
}

struct Wide {
  char tag;
  __int128 value;
  long double extended;
};
Wide table[2] = {{1, (__int128)3 << 70, 1.25L}, {2, -5, -0.1L}};
__int128 *second = &table[1].value;
thread_local int depth = 7;

struct Noisy {
  Noisy() { printf("made\n"); }
  virtual ~Noisy() { printf("gone\n"); }
} global;

template <typename T> __attribute__((noinline)) T twice(T wide) {
  wide.value *= 2;
  return wide;
}

__attribute__((noinline)) const char *risky(int n) {
  Noisy local;
  if (n > 1)
    throw n;
  return "calm";
}

int interpret(const char *code) {
  static void *const steps[] = {&&stop, &&increment, &&square};
  int value = 1;
  goto *steps[*code++];
increment:
  ++value;
  goto *steps[*code++];
square:
  value *= value;
  goto *steps[*code++];
stop:
  return value;
}
extern "C" int original(int n) { return n + depth; }
extern "C" int renamed(int) __attribute__((alias("original")));

int main(int count, char **) {
  Wide wide = twice(table[count - 1]);
  say("%d %ld %Lf %ld\n", wide.tag, (long)(wide.value >> 64), wide.extended,
      (long)*second);
  for (int n = count; n < count + 2; ++n)
    try {
      say("%s\n", risky(n));
    } catch (int thrown) {
      say("caught %d\n", thrown);
    }
  int numbers[100 * count], sum = 0, least = 0;
  for (int i = 0; i < 100 * count; ++i)
    numbers[i] = i * i % 37 - 20;
  for (int i = 0; i < 100 * count; ++i)
    sum += __builtin_abs(numbers[i]),
        least = numbers[i] < least ? numbers[i] : least;
  say("%d %d %d %d %g\n", sum, least, interpret("\1\2\1\2"), renamed(count),
      __builtin_tan(count));
}
