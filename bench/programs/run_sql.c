// Runs the SQL of its argument in an SQLite database in memory. bench/compilers.py builds it.
#include <stdio.h>

struct sqlite3;
typedef int (*row_handler)(void*, int, char**, char**);
int sqlite3_open(const char* path, struct sqlite3** database);
int sqlite3_exec(struct sqlite3* database, const char* sql, row_handler handler, void* argument,
                 char** error);

static int print_row(void* unused, int columns, char** values, char** names) {
  (void)unused, (void)names;
  for (int i = 0; i < columns; i++) puts(values[i] ? values[i] : "");
  return 0;
}

int main(int argc, char** argv) {
  struct sqlite3* database = NULL;
  char* error = NULL;
  if (argc != 2 || sqlite3_open(":memory:", &database) != 0) return 2;
  if (sqlite3_exec(database, argv[1], print_row, NULL, &error) == 0) return 0;
  puts(error);
  return 1;
}
