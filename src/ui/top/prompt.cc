#include "ui/top/prompt.h"

#include <array>
#include <climits>
#include <cwchar>

namespace unspool::ui {

void Prompt::edit(char32_t key) {
  constexpr char32_t kControlU = 'U' - '@';
  if (key == kControlU) {
    text.clear();
  } else if (key == kBackspace) {
    while (!text.empty() && (text.back() & 0xc0) == 0x80) text.pop_back();
    if (!text.empty()) text.pop_back();
  } else if (key >= ' ' && key < kBackspace) {
    std::array<char, MB_LEN_MAX> bytes{};
    std::mbstate_t state{};
    const size_t size = std::wcrtomb(bytes.data(), static_cast<wchar_t>(key), &state);
    if (size <= bytes.size()) text.append(bytes.data(), size);
  }
}

}  // namespace unspool::ui
