// Never run. The tests name the address of each SPOT, and find each "// at:" mark's line here.
#define SPOT(name) __asm__ volatile(".globl " #name "\n" #name ": nop")
#define INLINE inline __attribute__((always_inline))

namespace shop {
namespace {
INLINE void round_off() {
  SPOT(spot_inlined);  // at: round_off
}
}  // namespace

struct Cart {
  template <class T>
  static INLINE void add_tax(T /*rate*/) {
    round_off();  // at: add_tax
  }
  void checkout(int items) const;
};

static INLINE void pay() {
  Cart::add_tax(1.0);  // at: pay
}

__attribute__((noinline)) void Cart::checkout(int items) const {
  pay();  // at: checkout
  if (items == 12345) __builtin_trap();
}
}  // namespace shop

int main(int argc, char** /*argv*/) {
  shop::Cart().checkout(argc);
  SPOT(spot_main);  // at: main
  return 0;
}
