import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

// Each argument names a scene. Time is spent in burn(), which prints the JVM's own trace of each of
// its callers. It is written for Java 8.
public class Scenes {
  static final long SCENE_NS = Long.getLong("ms", 400) * 1_000_000;
  static final Set<String> printed = ConcurrentHashMap.newKeySet();
  static final int[] calls = new int[1024];
  static volatile long sink;

  static void printCallers() {
    StackTraceElement[] trace = new Throwable().getStackTrace();
    StringBuilder text = new StringBuilder("trace");
    for (int i = trace.length - 1; i >= 2; i--) {
      text.append(' ').append(trace[i].getClassName()).append('.').append(trace[i].getMethodName());
      text.append(':').append(trace[i].getFileName()).append(':').append(trace[i].getLineNumber());
    }
    if (printed.add(text.toString())) System.out.println(text);
  }

  // The path to one site may change as the JVM warms up, as that of a reflective call does.
  public static void burn(int site, long rounds) {
    int count = calls[site]++;
    if (count < 20 || count % 512 == 0) printCallers();
    long value = sink;
    for (long i = 0; i < rounds; i++) value = value * 31 + (value >> 7);
    sink = value;
  }

  interface Step {
    void run() throws Throwable;
  }

  static void repeat(Step step) throws Throwable {
    for (long end = System.nanoTime() + SCENE_NS; System.nanoTime() < end; ) step.run();
  }

  interface Shape {
    void draw();
  }

  static class Square implements Shape {
    public void draw() {
      burn(0, 5000);
    }
  }

  static class Circle implements Shape {
    public void draw() {
      small();
    }
  }

  static class Dreieck𐐀 implements Shape {
    public synchronized void draw() {
      manyArguments(3, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    }
  }

  static void small() {
    smaller(1);

    smaller(2);
  }

  static void smaller(int site) {
    burn(site, 5000);
  }

  static void manyArguments(int site, long a, long b, long c, long d, long e, long f, long g,
      long h, long i) {
    burn(site, 5000 + a + b + c + d + e + f + g + h + i);
  }

  static final Shape[] SHAPES = {new Square(), new Circle(), new Dreieck𐐀()};

  public static void calls() throws Throwable {
    MethodHandle handle = MethodHandles.lookup().findStatic(
        Scenes.class, "smaller", MethodType.methodType(void.class, int.class));
    repeat(() -> {
      for (Shape shape : SHAPES) shape.draw();
      Optional.of(4).ifPresent(site -> burn(site, 5000));
    });
    repeat(() -> {
      handle.invokeExact(5);
    });
  }

  static native void throughC();

  static void calledBack() {
    burn(6, 5000);
  }

  public static void jni() throws Throwable {
    System.load(System.getProperty("library"));
    repeat(Scenes::throughC);
  }

  // Little but calls, so that most samples find a frame half made.
  static long first(long x) {
    return x + 1;
  }

  static long second(long x) {
    return first(x) + first(x + 1);
  }

  static long third(long x, long a, long b, long c, long d, long e, long f, long g) {
    return second(x) + second(a + b + c + d + e + f + g);
  }

  static long fourth(long x) {
    return third(x, 1, 2, 3, 4, 5, 6, 7) + third(x, x, x, x, x, x, x, x);
  }

  static void fifth() {
    long value = 0;
    for (int i = 0; i < 1000; i++) value += fourth(value);
    sink = value;
  }

  public static void churn() throws Throwable {
    repeat(Scenes::fifth);
  }

  static final byte[] BYTES = new byte[1 << 14];
  static final Object[] THINGS = {new ArrayList<>(), new HashSet<>(), new ArrayDeque<>(), "text"};
  static final String TEXT = "a needle in it";
  static final Object[] KEPT = new Object[1 << 16];

  static void copies() {
    for (int i = 0; i < 50; i++) System.arraycopy(BYTES, 0, BYTES, 8192, 4096 + i);
  }

  static void hashes() throws Exception {
    sink = MessageDigest.getInstance("SHA-256").digest(BYTES)[0];
  }

  static void dispatches() {
    int sum = 0;
    for (int i = 0; i < 1000; i++) {
      Object thing = THINGS[i & 3];
      if (thing instanceof Collection) sum += ((Collection<?>) thing).size();
      sum += TEXT.indexOf(i % 2 == 0 ? "in" : "it");
    }
    sink = sum;
  }

  static void allocates() {
    for (int i = 0; i < 300; i++) {
      int at = (int) (sink++ * 7919 & KEPT.length - 1);
      KEPT[at] = new Object[] {KEPT[at ^ 1] == null ? null : ((Object[]) KEPT[at ^ 1])[1], new int[64]};
    }
  }

  static void usesStubs() throws Exception {
    copies();
    hashes();
    dispatches();
    allocates();
  }

  public static void stubs() throws Throwable {
    repeat(Scenes::usesStubs);
  }

  static class Plain {
    int weight() {
      return 1;
    }
  }

  static class Surprise extends Plain {
    int weight() {
      return 2;
    }
  }

  static Plain plain = new Plain();

  // Loading Surprise throws away the code of assumes(), which has inlined Plain.weight().
  static void waitsBelow(int surprise) throws Exception {
    Class.forName(surprise == 0 ? "Scenes$Plain" : "Scenes$Surprise");
    burn(7, 1 + surprise * 400_000_000L);
  }

  static int assumes(int surprise) throws Exception {
    waitsBelow(surprise);
    return plain.weight();
  }

  public static void deoptimises() throws Throwable {
    for (int i = 0; i <= 30_000; i++) sink += assumes(i / 30_000);
  }

  public static class Made000 implements Runnable {
    public static int site;

    public void run() {
      for (long end = System.nanoTime() + 40_000_000; System.nanoTime() < end; ) burn(site, 25_000);
    }
  }

  static void descend(int depth, Step step) throws Throwable {
    if (depth == 0) step.run();
    else descend(depth - 1, step);
  }

  // The classes differ only in their names, so each fits where the last one was. The depth of the
  // stack tells which one is running.
  public static void unloads() throws Throwable {
    InputStream file = Scenes.class.getResourceAsStream("Scenes$Made000.class");
    String template = new Scanner(file, "ISO-8859-1").useDelimiter("\\A").next();
    for (int i = 1; i <= Integer.getInteger("classes", 25); i++) {
      String name = String.format("Made%03d", i % 1000);
      byte[] bytes = template.replace("Made000", name).getBytes(StandardCharsets.ISO_8859_1);
      Class<?> made = new ClassLoader() {
        Class<?> define() {
          return defineClass(null, bytes, 0, bytes.length);
        }
      }.define();
      made.getField("site").setInt(null, 10 + i % 1000);
      descend(i % 7, ((Runnable) made.getConstructor().newInstance())::run);
      made = null;
      System.gc();
    }
  }

  public static void deep() throws Throwable {
    descend(800, () -> repeat(() -> burn(8, 5000)));
  }

  static void parks() {
    while (true) LockSupport.park();
  }

  static void start(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.start();
  }

  static void naps() {
    while (true) LockSupport.parkNanos(2_000_000);
  }

  public static void threads() {
    start("a-long-name-for-worker-1", Scenes::naps);
    start("a-long-name-for-worker-2", Scenes::naps);
    start("кассир 𝄞", Scenes::naps);
    start("the one that never wakes", Scenes::parks);
  }

  public static void probed() throws Throwable {
    Thread.sleep(300);
    for (int i = 0; i < 10; i++) opens();
    Thread.sleep(300);
  }

  static void opens() {
    new java.io.File("/").getFreeSpace();
  }

  // After each wait only the innermost frames are thawed, and more as each one returns.
  static void climbs(int depth, long a, long b, long c, long d, long e, long f, long g) {
    if (depth == 0) Thread.yield();
    else climbs(depth - 1, a, b, c, d, e, f, g);
    if (depth % 20 == 10) Thread.yield();
    if (depth % 20 == 0) burn(500 + depth, 20_000);
  }

  static void onVirtualThreads(Callable<Object> task) throws Throwable {
    ExecutorService threads =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    repeat(() -> threads.invokeAll(Collections.nCopies(4, task)));
  }

  public static void virtual() throws Throwable {
    onVirtualThreads(() -> {
      for (int i = 0; i < 20; i++) {
        climbs(100, 1, 2, 3, 4, 5, 6, 7);
        allocates();
      }
      return null;
    });
  }

  // Little but waits, so that most samples find frames being frozen or thawed.
  static void hops(int depth, long a, long b, long c, long d, long e, long f, long g) {
    if (depth > 0) hops(depth - 1, 1, 0, 1, 0, 1, 0, 1);
    if (depth % 4 == 0) Thread.yield();
  }

  static void hopsOften() {
    for (int i = 0; i < 500; i++) hops(30, 1, 2, 3, 4, 5, 6, 7);
  }

  public static void yields() throws Throwable {
    onVirtualThreads(Executors.callable(Scenes::hopsOften));
  }

  public static void forever() throws Throwable {
    while (true) calls();
  }

  public static void main(String[] scenes) throws Throwable {
    for (String scene : scenes) Scenes.class.getMethod(scene).invoke(null);
  }
}
