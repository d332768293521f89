// Wander MS PATHS: runs for that long, spread over that many distinct stacks of 40 frames.
import java.util.Random;

public class Wander {
  static volatile int sink;

  static void left(int path, int depth) {
    descend(path, depth);
  }

  static void right(int path, int depth) {
    descend(path, depth);
  }

  static void descend(int path, int depth) {
    if (depth == 0) {
      for (int i = 0; i < 5000; i++) sink = i;
    } else if (path % 2 == 1) {
      left(path / 2, depth - 1);
    } else {
      right(path / 2, depth - 1);
    }
  }

  public static void main(String[] arguments) {
    long end = System.currentTimeMillis() + Long.parseLong(arguments[0]);
    Random random = new Random(1);
    while (System.currentTimeMillis() < end) {
      descend(random.nextInt(Integer.parseInt(arguments[1])), 18);
    }
  }
}
