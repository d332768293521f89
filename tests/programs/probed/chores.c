// Makes a known set of system calls, with files in the current folder and sockets on loopback.
#define _GNU_SOURCE  // NOLINT: the C library's own switch.
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BLOCK = 4096 };

static void use_files(void) {
  char buffer[2 * BLOCK] = "one line\n";
  mkdir("notes", 0750);
  const int file = open("notes/today", O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0640);
  (void)!write(file, buffer, sizeof buffer);
  for (size_t size = 3; size < sizeof buffer; size *= 5) {
    lseek(file, 0, SEEK_SET);
    (void)!read(file, buffer, size);
  }
  struct stat status;
  stat("notes/today", &status);
  stat("notes/never", &status);
  open("notes/never", O_RDONLY | O_NONBLOCK);
  munmap(mmap(NULL, BLOCK, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0), BLOCK);
  unlink("notes/today");
  close(file);
  close(eventfd(0, 0));
}

static void talk(int family, const void* address, socklen_t size) {
  struct sockaddr_storage bound;
  socklen_t bound_size = sizeof bound;
  const int listener = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (bind(listener, (const struct sockaddr*)address, size) != 0) return;
  listen(listener, 1);
  getsockname(listener, (struct sockaddr*)&bound, &bound_size);
  const int client = socket(family, SOCK_STREAM, 0);
  (void)!connect(client, (struct sockaddr*)&bound, bound_size);
  bound_size = sizeof bound;
  const int server = accept4(listener, (struct sockaddr*)&bound, &bound_size, SOCK_NONBLOCK);
  char reply[64] = "what was here before";
  send(client, "PING", 4, MSG_NOSIGNAL);
  recv(server, reply, sizeof reply, MSG_PEEK);
  struct iovec parts[] = {{reply, 1}, {NULL, 0}, {reply + 8, 16}};
  struct msghdr message = {.msg_iov = parts, .msg_iovlen = 3};
  recvmsg(server, &message, 0);
  (void)!writev(server, parts, 3);
}

static void use_sockets(void) {
  const struct sockaddr_in v4 = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  const struct sockaddr_in6 v6 = {AF_INET6, 0, 0, IN6ADDR_LOOPBACK_INIT};
  const struct sockaddr_un local = {AF_UNIX, "notes/socket"};
  talk(AF_INET, &v4, sizeof v4);
  talk(AF_INET6, &v6, sizeof v6);
  talk(AF_UNIX, &local, sizeof local);
  unlink(local.sun_path);
}

static void use_disk(const char* device) {
  static char blocks[8 * BLOCK] __attribute__((aligned(BLOCK)));
  const int disk = open(device, O_RDONLY | O_DIRECT);
  for (size_t count = 1; count <= 8; count++) (void)!pread(disk, blocks, count * BLOCK, 0);
}

// Given a block device, it first stops until it is continued, and later reads from the device.
int main(int argc, char** argv) {
  if (argc > 1) raise(SIGSTOP);
  use_files();
  use_sockets();
  if (argc > 1) use_disk(argv[1]);
  int ends[2];
  (void)!pipe2(ends, O_CLOEXEC);
  close(ends[1]);
  const pid_t child = fork();
  char word[] = "two words";
  char program[] = "/bin/true";
  char* const words[] = {program, word, NULL};
  if (child == 0) execv(program, words);
  waitpid(child, NULL, 0);
  kill(getpid(), SIGURG);
  return 0;
}
