import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Waits SCENE...: threads that wait in known ways. Each wait is for PAUSE. */
public class Waits {
  static final int PAUSE = 400;

  static class Inventory {}

  static final Inventory inventory = new Inventory();
  static final ReentrantLock ledger = new ReentrantLock();

  static Thread start(Runnable task) {
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  static void needsInventory() {
    synchronized (inventory) {
      inventory.hashCode();
    }
  }

  static void holdsInventory(Runnable meanwhile) throws Exception {
    synchronized (inventory) {
      meanwhile.run();
      Thread.sleep(PAUSE);
    }
  }

  static void needsLedger() {
    ledger.lock();
    ledger.unlock();
  }

  static void holdsLedger() throws Exception {
    ledger.lock();
    start(Waits::needsLedger);
    start(Waits::needsLedger);
    Thread.sleep(PAUSE);
    ledger.unlock();
  }

  static void idles() {
    ReentrantLock lock = new ReentrantLock();
    Condition work = lock.newCondition();
    lock.lock();
    work.awaitUninterruptibly();
  }

  public static void locks() throws Exception {
    start(Waits::idles);
    Thread.sleep(PAUSE);
    holdsInventory(() -> {
      start(Waits::needsInventory);
      start(Waits::needsInventory);
    });
    holdsLedger();
    Thread.sleep(PAUSE);
  }

  static Object query(int depth, long ms) throws Exception {
    if (depth > 0) return query(depth - 1, ms);
    Thread.sleep(ms);
    return null;
  }

  static Object inExecutor() throws Exception {
    return query(20, PAUSE);
  }

  // The short waits have it compiled, and leave some of its frames frozen across the long one.
  static Object whenCompiled() throws Exception {
    for (int i = 0; i < 20000; i++) query(20, 0);
    return query(20, PAUSE);
  }

  static void onItsOwn(CountDownLatch done) {
    try {
      query(20, PAUSE);
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
    done.countDown();
  }

  public static void virtual() throws Exception {
    ExecutorService threads =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    threads.submit(() -> query(0, PAUSE)).get();
    for (Callable<Object> task :
        java.util.Arrays.<Callable<Object>>asList(Waits::inExecutor, Waits::whenCompiled)) {
      Future<Object> result = threads.submit(task);
      result.get();
    }
    CountDownLatch done = new CountDownLatch(1);
    Runnable task = () -> onItsOwn(done);
    Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
    System.gc();
    done.await();
  }

  static volatile Object garbage;

  static void innerLeft() throws Exception {
    Thread.sleep(3);
  }

  static void innerRight() throws Exception {
    garbage = new byte[100_000];
    Thread.sleep(1);
  }

  static void outerLeft() throws Exception {
    innerLeft();
  }

  static void outerRight() throws Exception {
    innerRight();
  }

  // The collector moves the parked threads' frames many times a second.
  public static void churn() throws Exception {
    ExecutorService threads =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    Callable<Object> task = () -> {
      for (int i = 0; i < 400; i++) {
        outerLeft();
        outerRight();
      }
      return null;
    };
    threads.invokeAll(java.util.Collections.nCopies(50, task));
  }

  static volatile boolean isDone;

  static void works() {
    while (!isDone) Thread.holdsLock(inventory);
  }

  /** An idle thread pauses the working one halfway through. */
  public static void interruption() {
    start(
        () -> {
          LockSupport.parkNanos(PAUSE * 1_000_000L);
          System.gc();
          // The JVM can't exit until it has tidied up, which would put the collection on the path.
          LockSupport.parkNanos(PAUSE * 1_000_000L);
          isDone = true;
        });
    works();
  }

  public static void main(String[] scenes) throws Throwable {
    for (String scene : scenes) Waits.class.getMethod(scene).invoke(null);
  }
}
