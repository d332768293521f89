// Scenes.dll SCENE...: burns CPU time in known places.
// Each call of Burn() first prints its callers as JSON, as .NET's own StackTrace has them.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Threading;
using System.Threading.Tasks;

namespace Shop;

struct Item;

class Cart<T> {
  public Cart() => Scenes.Burn();

  public void Größe() => Scenes.Burn();

  public class Line {
    public static void 合計<U>() => Scenes.Burn();
  }
}

public static unsafe class Scenes {
  const MethodImplOptions Apart = MethodImplOptions.NoInlining;
  const MethodImplOptions Optimised = Apart | MethodImplOptions.AggressiveOptimization;
  static int sink;

  [MethodImpl(Optimised)]
  static void Spin() {
    for (int i = 0; i < 100_000; i++) sink = sink * 31 + i;
  }

  static string Describe(StackFrame frame) {
    MethodBase method = frame.GetMethod();
    Type owner = method.DeclaringType;
    if (owner is { IsGenericType: true }) owner = owner.GetGenericTypeDefinition();
    string name = owner == null ? method.Name : $"{owner.FullName}.{method.Name}";
    return $"[\"{name}\", \"{frame.GetFileName()}\", {frame.GetFileLineNumber()}]";
  }

  [MethodImpl(Apart)]
  public static void Burn(int milliseconds = 60) {
    var callers = Enumerable.Reverse(new StackTrace(1, true).GetFrames()).Select(Describe);
    Console.WriteLine($"[{string.Join(", ", callers)}]");
    TimeSpan stop = Process.GetCurrentProcess().TotalProcessorTime + TimeSpan.FromMilliseconds(milliseconds);
    while (Process.GetCurrentProcess().TotalProcessorTime < stop) {
      for (int i = 0; i < 100; i++) Spin();
    }
  }

  [DllImport("libc")]
  static extern void qsort(int* items, nint count, nint size, delegate* unmanaged<int*, int*, int> compare);

  [UnmanagedCallersOnly]
  static int Compare(int* left, int* right) {
    Burn();
    return *left - *right;
  }

  static void Native() {
    int* items = stackalloc int[] { 2, 1 };
    qsort(items, 2, sizeof(int), &Compare);
  }

  static void Calls() {
    new Cart<string>().Größe();
    Cart<int>.Line.合計<Item>();
    // The library's code for a struct of ours is compiled now. For a class it is ReadyToRun.
    new List<Item> { new() }.ForEach(item => Burn());
    new List<string> { "" }.ForEach(item => Burn());
    sink += new[] { "" }.Sum(text => { Burn(); return 1; });
    Native();
    Later.Run().Wait();
  }

  static void Finally() {
    try {
      sink++;
    } finally {
      Burn();  // In the finally block.
    }
  }

  static void Generated() {
    var method = new DynamicMethod("made_at_run_time", null, null);
    ILGenerator code = method.GetILGenerator();
    code.Emit(OpCodes.Ldc_I4, 60);
    code.Emit(OpCodes.Call, typeof(Scenes).GetMethod("Burn"));
    code.Emit(OpCodes.Ldstr, "");
    code.Emit(OpCodes.Call, typeof(GC).GetMethod("KeepAlive"));
    code.Emit(OpCodes.Ret);
    method.CreateDelegate<Action>()();
    Assembly copy = Assembly.Load(File.ReadAllBytes(typeof(Scenes).Assembly.Location));
    copy.GetType("Shop.Scenes").GetMethod("FromBytes").CreateDelegate<Action>()();
  }

  public static void FromBytes() => Burn();

  // The library's code for this copy's struct is unloaded with the copy, and its place is reused.
  static void Unloads() {
    for (int i = 0; i < 3; i++) {
      var context = new AssemblyLoadContext(null, isCollectible: true);
      Assembly copy = context.LoadFromAssemblyPath(typeof(Scenes).Assembly.Location);
      copy.GetType("Shop.Scenes").GetMethod(i == 1 ? "FromBytes" : "Unloadable").CreateDelegate<Action>()();
      Thread.Sleep(100);
      context.Unload();
      GC.Collect();
      GC.WaitForPendingFinalizers();
    }
  }

  public static void Unloadable() => new List<Item> { new() }.ForEach(item => Burn());

  // This library of the SDK's is ReadyToRun, and has its PDB in it.
  static void Precompiled() {
    Assembly library = Assembly.LoadFrom(Environment.GetEnvironmentVariable("LIBRARY"));
    Type type = library.GetType("Microsoft.VisualStudio.TestPlatform.Utilities.JobQueue`1").MakeGenericType(typeof(string));
    Action<string> work = job => Burn();
    object queue = Activator.CreateInstance(type, work, "jobs", 1, 1, false, work);
    type.GetMethod("QueueJob").Invoke(queue, ["job", 1]);
    type.GetMethod("Flush").Invoke(queue, null);
  }

  // The loop is replaced by optimised code while it runs.
  static void Replaced() {
    for (int i = 0; i < 300_000; i++) {
      if (i == 0 || i == 299_999) Burn();
      sink += i;
    }
  }

  [MethodImpl(Optimised)]
  static int Recurse(int depth) {
    if (depth == 0) Burn(100);
    return depth == 0 ? 0 : Recurse(depth - 1) * 3 + 1;
  }

  static void Deep() => Recurse(900);

  // These are too small to get a frame pointer.
  [MethodImpl(Optimised)]
  static int First(int number) => number % 7 * number;

  [MethodImpl(Optimised)]
  static int Second(int number) => First(number) + number;

  interface IStep {
    int Third(int number);
  }

  class Step : IStep {
    [MethodImpl(Optimised)]
    public int Third(int number) => Second(number) + 1;
  }

  static IStep step = new Step();

  [MethodImpl(Optimised)]
  static void Churn() {
    for (var clock = Stopwatch.StartNew(); clock.ElapsedMilliseconds < 600;) {
      for (int i = 0; i < 10_000; i++) sink += step.Third(i);
    }
  }

  static void Throws() {
    for (var clock = Stopwatch.StartNew(); clock.ElapsedMilliseconds < 500;) {
      try {
        throw new InvalidOperationException(new string('x', 10_000));
      } catch (InvalidOperationException) {
        Spin();
      }
    }
  }

  static void Starts() {
    for (int i = 0; i < 5; i++) Process.Start("sleep", "0.03").WaitForExit();
  }

  static void Forever() {
    while (true) Native();
  }

  static void Waits() {
    Console.WriteLine("waiting");
    Thread.Sleep(Timeout.Infinite);
  }

  static void Main(string[] scenes) {
    foreach (string scene in scenes) {
      typeof(Scenes).GetMethod(scene, BindingFlags.Static | BindingFlags.NonPublic).CreateDelegate<Action>()();
    }
  }
}

static class Later {
  public static async Task Run() {
    await Task.Yield();
    Scenes.Burn();
  }
}
