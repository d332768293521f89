#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>

#include "runtimes/hotspot/classes.h"

namespace unspool::runtimes::hotspot {

// Finds the JDK's classes for virtual threads as they are loaded. None of them is ever unloaded.
class BootClasses {
 public:
  BootClasses(const Tables& tables, const Memory& memory, const Classes& classes)
      : memory_(memory),
        classes_(classes),
        next_(tables.get("Klass::_next_link")),
        head_(memory.pointer(classes.well_known("java/lang/Object") +
                             tables.get("Klass::_class_loader_data")) +
              tables.get("ClassLoaderData::_klasses")) {}

  // Reads the names of the classes that have been loaded since the last call.
  void update() {
    constexpr size_t kMostClasses = 1 << 16;
    const uint64_t newest = memory_.pointer(head_);
    size_t count = 0;
    for (uint64_t klass = newest; klass != 0 && klass != newest_ && ++count < kMostClasses;
         klass = memory_.pointer(klass + next_)) {
      std::string name = classes_.name_of(klass);
      if (name.starts_with("java/lang/VirtualThread") ||
          name.starts_with("jdk/internal/vm/ThreadContainers")) {
        found_[std::move(name)] = klass;
      }
    }
    newest_ = newest;
  }

  // Returns zero for a class that had not been loaded.
  uint64_t find(const std::string& name) const {
    const auto found = found_.find(name);
    return found != found_.end() ? found->second : 0;
  }

 private:
  const Memory& memory_;
  const Classes& classes_;
  uint64_t next_;
  uint64_t head_;  // Of the boot loader's chain of classes, which has the newest first.
  uint64_t newest_ = 0;
  absl::flat_hash_map<std::string, uint64_t> found_;
};

}  // namespace unspool::runtimes::hotspot
