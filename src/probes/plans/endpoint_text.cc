#include "probes/plans/endpoint_text.h"

#include <absl/strings/str_split.h>
#include <arpa/inet.h>
#include <fmt/format.h>
#include <netinet/in.h>

#include <array>
#include <vector>

#include "bpf/plan.h"

namespace unspool::probes {
namespace {

std::string with_port(ByteSpan address, uint16_t port) {
  const bool is_v6 = address.size() == sizeof(in6_addr);
  return fmt::format("{}{}{}:{}", is_v6 ? "[" : "", ip_address_text(address), is_v6 ? "]" : "",
                     port);
}

std::string socket_text(const plan_descriptor& socket, std::string_view name) {
  if (socket.family == AF_UNIX) {
    return fmt::format("UNIX:[{}{}{}]", socket.inode, name.empty() ? "" : ",", name);
  }
  const bool is_tcp = socket.protocol == IPPROTO_TCP;
  if ((socket.family != AF_INET && socket.family != AF_INET6) ||
      (!is_tcp && socket.protocol != IPPROTO_UDP)) {
    return fmt::format("socket:[{}]", socket.inode);
  }
  const size_t size = socket.family == AF_INET ? sizeof(in_addr) : sizeof(in6_addr);
  std::string ends = socket.local_port == 0
                         ? fmt::to_string(socket.inode)
                         : with_port({socket.local_address, size}, socket.local_port);
  if (socket.remote_port != 0)
    ends += "->" + with_port({socket.remote_address, size}, ntohs(socket.remote_port));
  return fmt::format("{}:[{}]", is_tcp ? "TCP" : "UDP", ends);
}

std::string path_text(const plan_descriptor& file, const std::vector<std::string>& names) {
  std::string path;
  for (const std::string& name : names) path.insert(0, "/" + name);
  if (file.is_whole == 0) path.insert(0, "...");
  return (path.empty() ? "/" : path) + (file.is_deleted != 0 ? " (deleted)" : "");
}

}  // namespace

std::string ip_address_text(ByteSpan address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (address.size() == sizeof(in_addr) || address.size() == sizeof(in6_addr)) {
    inet_ntop(address.size() == sizeof(in_addr) ? AF_INET : AF_INET6, address.data(), text.data(),
              text.size());
  }
  return text.data();
}

std::string socket_address_text(ByteSpan address) {
  ByteReader reader(address);
  const auto family = reader.read<sa_family_t>();
  if (family == AF_UNIX && reader.ok()) {
    const std::string_view name = as_text(address.subspan(sizeof family));
    return name.starts_with('\0') ? "@" + std::string(name.substr(1))
                                  : std::string(name.substr(0, name.find('\0')));
  }
  if (family != AF_INET && family != AF_INET6) return "";
  const uint16_t port = ntohs(reader.read<in_port_t>());
  if (family == AF_INET6) reader.skip(sizeof(sockaddr_in6::sin6_flowinfo));
  const ByteSpan host = reader.take(family == AF_INET ? sizeof(in_addr) : sizeof(in6_addr));
  return reader.ok() ? with_port(host, port) : "";
}

std::string descriptor_text(ByteSpan described) {
  ByteReader reader(described);
  const auto descriptor = reader.read<plan_descriptor>();
  if (!reader.ok()) return "";
  const std::string joined(as_text(described.subspan(sizeof descriptor)));
  const std::vector<std::string> names = absl::StrSplit(joined, '\0', absl::SkipEmpty());
  const std::string name = names.empty() ? "" : names.front();
  switch (descriptor.kind) {
    case PLAN_PIPE: return fmt::format("pipe:[{}]", descriptor.inode);
    case PLAN_SOCKET: return socket_text(descriptor, name);
    case PLAN_ANONYMOUS:
      if (name == "/") return "anon_inode";  // Such as a pidfd, whose name is made on demand.
      return name.starts_with("memfd:") ? name : "anon_inode:" + name;
    default: return path_text(descriptor, names);
  }
}

}  // namespace unspool::probes
