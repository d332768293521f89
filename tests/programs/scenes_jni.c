// The native half of Scenes.java, which calls back into Java. It declares what it needs of JNI, so
// that it builds without a JDK's headers.
enum { GET_STATIC_METHOD_ID = 113, CALL_STATIC_VOID_METHOD = 141 };

typedef void (*const* const* environment)(void);
typedef void* (*find_method)(environment, void*, const char*, const char*);
typedef void (*call_method)(environment, void*, void*, ...);

__attribute__((noinline)) void calls_java(environment env, void* holder) {
  void* method = ((find_method)(*env)[GET_STATIC_METHOD_ID])(env, holder, "calledBack", "()V");
  ((call_method)(*env)[CALL_STATIC_VOID_METHOD])(env, holder, method);
  __asm__ volatile("");
}

void Java_Scenes_throughC(environment env, void* holder) {  // NOLINT(*-identifier-naming)
  calls_java(env, holder);
  __asm__ volatile("");
}
