# scenes.rb SCENE...: burns CPU time in known places.
# Each call of burn first prints its callers as JSON, as Ruby's own backtraces have them.
$stdout.sync = true

def spin
  sum = i = 0
  sum = (sum * 31 + (i += 1)) & 0xffff while i < 20_000
end

def burn(seconds = 0.06)
  callers = caller_locations.reverse.map { |at| %(["#{at.label}", "#{at.path}", #{at.lineno}]) }
  puts "[#{callers.join(', ')}]"
  stop = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) + seconds
  spin while Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) < stop
end

module Shop
  module Priced
    def price
      burn
    end
  end

  class Cart
    include Priced

    def self.create
      new
    end

    def initialize
      burn
    end

    def total
      [1].each_entry do
        "a" =~ /a/
        [1].sort_by { callback }
      end
    end

    def größe
      burn
    end

    define_method(:defined) { burn }
  end
end

def callback
  burn
end

def calls
  cart = Shop::Cart.create
  cart.total
  cart.price
  cart.größe
  cart.defined
  # Its lines are past the first part of the index.
  eval("def long\n#{"x = [x, 1].size\n" * 300}burn\nend", binding, "made.rb", 1)
  long
end

def threads
  Array.new(3) { Thread.new { burn } }.each(&:join)
end

def fibers
  Fiber.new { callback }.resume
end

def forks
  Process.wait(fork { burn(0.1) })
end

def recurse(depth, through_c)
  return burn(0.1) if depth.zero?
  return recurse(depth - 1, through_c) unless through_c

  [1].each_entry { recurse(depth - 1, through_c) }
end

def deep
  recurse(900, false)
  recurse(100, true)
end

def first(number)
  number % 7 * number
end

def second(number)
  first(number) + 1
end

def churn
  stop = Time.now + 0.5
  (1..1000).each { |number| second(number) } while Time.now < stop
end

def reuse
  (10...40).each do |number|
    object = Object.new
    object.instance_eval("def made_#{number}\nburn(0.01)\nend", "made.rb", 1)
    object.send("made_#{number}")
    GC.start
  end
end

def hot
  300.times { spin }
  callback
end

def forever
  loop { Shop::Cart.allocate.total }
end

def waits
  puts "waiting"
  sleep
end

ARGV.each { |scene| send(scene) }
