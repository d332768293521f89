public class Chain {
  static int sink;

  static void leaf() {
    for (int i = 0; i < 1_000_000; i++) sink = sink * 31 + i;
  }

  static void middle(int calls) {
    for (int i = 0; i < calls; i++) leaf();
  }

  public static void main(String[] arguments) {
    middle(20);
    System.out.println("warm " + System.getProperty("own"));
    middle(Integer.parseInt(arguments[0]));
  }
}
