# Burns CPU time, after printing its callers as JSON, as Elixir's own stack trace has them.
defmodule Shop.Cart do
  def spin(0, sum), do: sum
  def spin(n, sum), do: spin(n - 1, rem(sum * 31 + n, 65_536))

  def burn do
    {_, [_, _ | callers]} = Process.info(self(), :current_stacktrace)

    callers
    |> Enum.reverse()
    |> Enum.map(fn {module, function, arity, place} ->
      name = if is_elixir(module), do: "#{inspect(module)}.", else: "#{module}:"
      ["#{name}#{function}/#{arity}", "#{place[:file]}", place[:line] || 0]
    end)
    |> JSON.encode!()
    |> IO.puts()

    {spin(50_000_000, 0)}
  end

  defp is_elixir(module), do: String.starts_with?("#{module}", "Elixir.")

  def total(prices), do: {Enum.map(prices, fn _ -> {burn()} end)}
end

:erlang.system_flag(:backtrace_depth, 64)
Task.await(Task.async(fn -> {Shop.Cart.total([1])} end), :infinity)
