// Finds what a file descriptor of the current thread refers to, for PLAN_DESCRIPTOR. That is done
// at the hit, because the descriptor may be closed or reused before user space could look. Nothing
// here takes a lock, so a file that is being renamed may get parts of both its names.
#pragma once

#include "hit.h"

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct qstr {
  const unsigned char* name;
};
struct hlist_bl_node {
  struct hlist_bl_node** pprev;
};
struct dentry {
  struct hlist_bl_node d_hash;
  struct dentry* d_parent;
  struct qstr d_name;
};
struct super_block {
  unsigned long s_magic;
};
struct vfsmount {
  struct dentry* mnt_root;
  struct super_block* mnt_sb;
};
struct mount {
  struct mount* mnt_parent;
  struct dentry* mnt_mountpoint;
  struct vfsmount mnt;
};
struct path {
  struct vfsmount* mnt;
  struct dentry* dentry;
};
struct fs_struct {
  struct path root;
};
struct inode___open {
  unsigned long i_ino;
};
struct file___open {
  struct path f_path;
  struct inode___open* f_inode;
  void* private_data;
};
struct fdtable {
  unsigned int max_fds;
  struct file___open** fd;
};
struct files_struct {
  struct fdtable* fdt;
};
struct task_struct___open {
  struct fs_struct* fs;
  struct files_struct* files;
};
struct in6_addr {};
struct sock_common {
  u32 skc_daddr;
  u32 skc_rcv_saddr;
  u16 skc_dport;
  u16 skc_num;
  unsigned short skc_family;
  struct in6_addr skc_v6_daddr;
  struct in6_addr skc_v6_rcv_saddr;
};
struct sock {
  struct sock_common __sk_common;
  u16 sk_protocol;
};
struct socket {
  struct sock* sk;
};
struct sockaddr_un {
  char sun_path[108];
};
struct unix_address {
  struct sockaddr_un name[];
};
struct unix_sock {
  struct unix_address* addr;
  struct unix_sock* peer;
};
#pragma clang attribute pop

enum { PIPEFS_MAGIC = 0x50495045, SOCKFS_MAGIC = 0x534f434b };
enum { AF_UNIX = 1, AF_INET = 2, AF_INET6 = 10 };

// What PLAN_DESCRIPTOR writes, up to its names.
struct described {
  u64 length;
  struct plan_descriptor descriptor;
};

INLINE const struct task_struct___open* opener(void) { return (const void*)bpf_get_current_task(); }

INLINE const struct file___open* file_of(u32 number) {
  const struct fdtable* table = BPF_CORE_READ(opener(), files, fdt);
  const struct file___open* file = NULL;
  if (number < BPF_CORE_READ(table, max_fds)) {
    bpf_probe_read_kernel(&file, sizeof(void*), BPF_CORE_READ(table, fd) + number);
  }
  return file;
}

// Returns the socket's name, or its peer's, or null.
INLINE const char* unix_name_of(const struct unix_sock* socket) {
  if (!bpf_core_type_exists(struct unix_sock)) return NULL;
  const char* address =
      (const char*)(BPF_CORE_READ(socket, addr) ?: BPF_CORE_READ(socket, peer, addr));
  const char* name = address + bpf_core_field_offset(struct unix_address, name);
  return address ? name + bpf_core_field_offset(struct sockaddr_un, sun_path) : NULL;
}

// Returns the socket's name, if it has one.
INLINE const char* describe_socket(const struct socket* socket, struct plan_descriptor* to) {
  const struct sock* sock = BPF_CORE_READ(socket, sk);
  const struct sock_common* common = (const void*)sock;
  to->kind = PLAN_SOCKET;
  to->family = BPF_CORE_READ(common, skc_family);
  if (to->family == AF_UNIX) return unix_name_of((const void*)sock);
  to->protocol = BPF_CORE_READ(sock, sk_protocol);
  if (to->family == AF_INET) {
    bpf_core_read(to->local_address, sizeof(u32), &common->skc_rcv_saddr);
    bpf_core_read(to->remote_address, sizeof(u32), &common->skc_daddr);
  } else if (to->family == AF_INET6 && bpf_core_field_exists(common->skc_v6_daddr)) {
    bpf_core_read(to->local_address, sizeof to->local_address, &common->skc_v6_rcv_saddr);
    bpf_core_read(to->remote_address, sizeof to->remote_address, &common->skc_v6_daddr);
  } else {
    return NULL;
  }
  to->local_port = BPF_CORE_READ(common, skc_num);
  to->remote_port = BPF_CORE_READ(common, skc_dport);
  return NULL;
}

// Fills in what needs no walk. Returns the one name of a file that is in no folder, if it has one.
INLINE const char* describe_file(struct hit* hit, const struct file___open* file,
                                 struct plan_descriptor* to) {
  const struct dentry* dentry = BPF_CORE_READ(file, f_path.dentry);
  const struct vfsmount* mount = BPF_CORE_READ(file, f_path.mnt);
  const u64 magic = BPF_CORE_READ(mount, mnt_sb, s_magic);
  const bool has_no_folder = BPF_CORE_READ(dentry, d_parent) == dentry;
  if (magic == PIPEFS_MAGIC || magic == SOCKFS_MAGIC) {
    to->kind = PLAN_PIPE;
    to->inode = BPF_CORE_READ(file, f_inode, i_ino);
    return magic == PIPEFS_MAGIC ? NULL : describe_socket(BPF_CORE_READ(file, private_data), to);
  }
  if (has_no_folder && dentry != BPF_CORE_READ(mount, mnt_root)) {
    to->kind = PLAN_ANONYMOUS;
    return (const char*)BPF_CORE_READ(dentry, d_name.name);
  }
  to->is_deleted = !has_no_folder && !BPF_CORE_READ(dentry, d_hash.pprev);
  hit->dentry = (u64)dentry;
  hit->mount = (u64)mount - bpf_core_field_offset(struct mount, mnt);
  return NULL;
}

// Goes up one folder, or out of one mount. Returns the name that it passed, if any.
INLINE const char* climb(struct hit* hit, struct plan_descriptor* to) {
  const struct dentry* dentry = (const void*)hit->dentry;
  const struct mount* mount = (const void*)hit->mount;
  const struct fs_struct* own = BPF_CORE_READ(opener(), fs);
  if (dentry == BPF_CORE_READ(own, root.dentry) &&
      (u64)BPF_CORE_READ(own, root.mnt) == hit->mount + bpf_core_field_offset(struct mount, mnt)) {
    to->is_whole = true;
  } else if (dentry == BPF_CORE_READ(mount, mnt.mnt_root)) {
    hit->dentry = (u64)BPF_CORE_READ(mount, mnt_mountpoint);
    hit->mount = (u64)BPF_CORE_READ(mount, mnt_parent);
    to->is_whole = hit->mount == (u64)mount;
  } else {
    hit->dentry = (u64)BPF_CORE_READ(dentry, d_parent);
    to->is_whole = hit->dentry == (u64)dentry;
    if (!to->is_whole) return (const char*)BPF_CORE_READ(dentry, d_name.name);
  }
  return NULL;
}

// Takes one run of the step, with `room` bytes for names. Returns whether it needs another.
VERIFIED_ONCE int describe_descriptor(u32 slot_id, u32 at, u32 room) {
  enum { MAX_CLIMBS = 128 };
  struct hit* hit = hit_in(slot_id);
  if (!hit || hit->machine.failed) return false;
  struct described* to =
      (void*)(hit->data + plan_at_most(at / sizeof(u64), PLAN_DATA_SIZE / sizeof(u64)));
  const char* name = NULL;
  if (hit->machine.cursor == 0) {
    const struct file___open* file = file_of(hit->machine.value);
    hit->machine.failed = !file;
    if (!file) return false;
    *to = (struct described){.length = sizeof to->descriptor};
    name = describe_file(hit, file, &to->descriptor);
  } else {
    name = climb(hit, &to->descriptor);
  }
  if (name) {
    const u64 left = room + sizeof to->descriptor - to->length;
    char* end = (char*)hit->data + plan_at_most(at + sizeof(u64) + to->length, PLAN_DATA_SIZE);
    // Reading one byte more than there is room for tells a name that is cut.
    const long size = bpf_probe_read_kernel_str(end, plan_at_most(left + 1, PLAN_MAX_READ), name);
    if (size <= 0 || (u64)size > left) return false;
    to->length += size;
  }
  return to->descriptor.kind == PLAN_FILE && !to->descriptor.is_whole &&
         hit->machine.cursor < MAX_CLIMBS;
}
