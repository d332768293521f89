using System.Runtime.CompilerServices;

namespace Shop;

static class Chain {
  static int sink;

  [MethodImpl(MethodImplOptions.NoInlining)]
  static void Leaf() {
    for (int i = 0; i < 1_000_000; i++) sink = sink * 31 + i;
    System.GC.KeepAlive(System.Environment.TickCount64);
  }

  static void Main() {
    for (int i = 0; i < 300; i++) Leaf();
  }
}
