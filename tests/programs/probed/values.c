// Calls whose arguments and results are known, for tracing.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "probed.h"

enum colour { RED, GREEN = 5, BLUE = -1 };

struct owner {
  const char* name;
  short rank;
};

struct item {
  int id;
  enum colour colour;
  unsigned flags : 3;
  int balance : 7;
  char tag[8];
  short sizes[3];
  double weight;
  struct owner* owner;
};

struct pair {
  int left;
  long right;
};

PROBED long stock(struct item* item, const char* place, long count) {
  USE(item), USE(place);
  return item->id % 2 ? -count : count;  // The line in stock.
}

PROBED struct pair spill(double real, struct pair pair, int c, int d, int e, int f, bool g, long h,
                         const char* i) {
  USE(&real), USE(c), USE(d), USE(e), USE(f), USE(g), USE(i);
  return (struct pair){pair.left + 1, pair.right + h};
}

PROBED int show(const char* text) {
  USE(text);
  return 0;
}

static void show_strings(void) {
  const long page = sysconf(_SC_PAGESIZE);
  char* pages = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  munmap(pages + page, page);
  memcpy(pages + page - 5, "edge", 5);
  USE(show(pages + page - 5));
  pages[page - 1] = '!';
  USE(show(pages + page - 5));  // It runs off the page.
  USE(show(pages + 2 * page));  // Never touched.
  USE(show(NULL));
  strcpy(pages, "a\n\033[2J\"\xff");
  USE(show(pages));
  memset(pages, 'x', 300);
  USE(show(pages));
  pages[0] = 0;
  USE(show(pages));
}

// The system call is the first to touch the page that holds the path.
static void open_untouched_path(void) {
  const int file = memfd_create("path", 0);
  if (write(file, "/no/such/page", 14) != 14) return;
  open(mmap(NULL, 14, PROT_READ, MAP_PRIVATE, file, 0), O_RDONLY);
}

int main(void) {
  char name[] = "Zoë";
  char place[] = "north";
  char path[] = "/no/such/file";
  struct owner owner = {name, -2};
  for (int id = 0; id < 3; id++) {
    struct item item = {id,    id ? BLUE : GREEN, 5,   -9,
                        "tag", {1, -2, 3},        0.5, id < 2 ? &owner : NULL};
    USE(stock(&item, place, 100 + id));
  }
  USE(spill(1.5, (struct pair){-1, 2}, 3, 4, 5, 6, true, 8, place).left);
  show_strings();
  open_untouched_path();
  return open(path, O_RDONLY) < 0 && errno == ENOENT ? 0 : 1;
}
