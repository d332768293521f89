// Publishes a process context and a thread context, as OTEP 4719 and OTEP 4947 lay them out.
//
// With -DSDK it is a library that holds the thread-local variable, and with -DUSES_SDK a program
// that loads "./sdk.so". Otherwise it is both, and must be linked with -rdynamic.
//
//   spans cpu         a span of "north" burns 300 ms, and one of "south" 100 ms
//   spans others      they sleep, allocate, and hold a lock, at 3 to 1
//   spans many MS     for that long, each request has its own span, and burns 2 ms
//   spans blocked     it prints "ready", and waits for ever in a span of "north"
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "burn.h"

#ifndef USES_SDK
__thread void* volatile otel_thread_ctx_v1;
void attach(void* record) { otel_thread_ctx_v1 = record; }
#endif

#ifndef SDK
static void (*attach_record)(void*);

struct message {
  uint8_t bytes[1024];
  size_t size;
};

static void add(struct message* to, int field, const void* bytes, size_t size) {
  to->bytes[to->size++] = field << 3 | 2;
  if (size > 127) to->bytes[to->size++] = size % 128 + 128;
  to->bytes[to->size++] = size > 127 ? size / 128 : size;
  memcpy(to->bytes + to->size, bytes, size);
  to->size += size;
}

static struct message text(const char* value) {
  struct message any = {};
  add(&any, 1, value, strlen(value));
  return any;
}

static void add_attribute(struct message* to, int field, const char* key, struct message value) {
  struct message pair = text(key);
  add(&pair, 2, value.bytes, value.size);
  add(to, field, pair.bytes, pair.size);
}

enum { TENANT, REQUEST, LATE_KEY, UNKNOWN_KEY };

static void publish(int key_count) {
  static struct {
    char signature[8];
    uint32_t version, size;
    volatile uint64_t published_at;
    struct message* payload;
  }* header;
  static struct message payload;
  if (!header) {
    const int file = memfd_create("OTEL_CTX", MFD_CLOEXEC);
    if (ftruncate(file, 4096) != 0) abort();
    header = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    close(file);
  }
  header->published_at = 0;
  struct message resource = {}, keys = {}, array = {};
  add_attribute(&resource, 1, "service.name", text("checkout"));
  add_attribute(&resource, 1, "service.version", text("1.2.3"));
  add_attribute(&resource, 1, "process.command_line", text("spans --password secret"));
  for (int i = 0; i < key_count; i++) {
    const struct message key = text((const char*[]){"tenant", "request", "late"}[i]);
    add(&keys, 1, key.bytes, key.size);
  }
  add(&array, 5, keys.bytes, keys.size);
  payload.size = 0;
  add(&payload, 1, resource.bytes, resource.size);
  add_attribute(&payload, 2, "threadlocal.schema_version", text("tlsdesc_v1_dev"));
  add_attribute(&payload, 2, "threadlocal.attribute_key_map", array);
  memcpy(header->signature, "OTEL_CTX", 8);
  header->version = 2;
  header->size = payload.size;
  header->payload = &payload;
  __sync_synchronize();
  header->published_at = now_us();
}

static struct {
  uint8_t trace[16], span[8];
  volatile uint8_t is_valid;
  uint8_t flags;
  volatile uint16_t size;
  uint8_t attributes[612];
} record;

static void set(int key, const char* value) {
  uint8_t* entry = record.attributes + record.size;
  entry[0] = key;
  entry[1] = strlen(value);
  memcpy(entry + 2, value, entry[1]);
  NO_TAIL_CALL();
  record.size += 2 + entry[1];
}

// Both ids end in `number`. The trace's begins with aa, and the span's with bb.
static void begin_span(uint16_t number, const char* tenant) {
  record.is_valid = 0;
  NO_TAIL_CALL();
  record.trace[0] = 0xaa;
  record.span[0] = 0xbb;
  record.trace[14] = record.span[6] = number >> 8;
  record.trace[15] = record.span[7] = number;
  record.size = 0;
  set(TENANT, "replaced by the next");
  set(TENANT, tenant);
  set(UNKNOWN_KEY, "ignored");
  record.is_valid = 1;
  attach_record(&record);
}

KEEP void in_north(void) { BURN(300); }
KEEP void in_south(void) { BURN(100); }
KEEP void in_invalid_span(void) { BURN(50); }
KEEP void in_no_span(void) { BURN(150); }
KEEP void in_request(void) { BURN(2); }

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
void* volatile kept;

static void* wants_lock(void* unused) {
  pthread_mutex_lock(&lock);
  pthread_mutex_unlock(&lock);
  return unused;
}

KEEP void does_others(int weight) {
  pthread_t waiter;
  pthread_mutex_lock(&lock);
  pthread_create(&waiter, NULL, wants_lock, NULL);
  usleep(weight * 100000);
  pthread_mutex_unlock(&lock);
  pthread_join(waiter, NULL);
  for (int i = 0; i < weight * 10; i++) {
    kept = malloc(10000);
    getppid();
  }
}

int main(int argc, char** argv) {
#ifdef USES_SDK
  attach_record = dlsym(dlopen("./sdk.so", RTLD_NOW), "attach");
#else
  attach_record = attach;
#endif
  publish(2);
  if (!strcmp(argv[1], "cpu")) {
    in_no_span();
    begin_span(1, "north");
    in_north();
    publish(3);
    begin_span(2, "south");
    set(LATE_KEY, "yes");
    in_south();
    record.is_valid = 2;
    in_invalid_span();
    attach_record(NULL);
    in_no_span();
  } else if (!strcmp(argv[1], "others")) {
    begin_span(1, "north");
    does_others(3);
    begin_span(2, "south");
    does_others(1);
    attach_record(NULL);
    usleep(200000);
  } else if (!strcmp(argv[1], "many")) {
    const long end = now_us() + 1000 * atol(argv[2]);
    for (int number = 1; now_us() < end; number++) {
      char id[16];
      snprintf(id, sizeof id, "r%d", number);
      begin_span(number, number % 2 ? "north" : "south");
      set(REQUEST, id);
      in_request();
    }
  } else {
    begin_span(1, "north");
    puts("ready");
    fflush(stdout);
    pause();
  }
}
#endif
