(* outer > middle > leaf, inside an exception handler and with the garbage collector at work. *)
let[@inline never] leaf n =
  let kept = ref [] in
  for i = 1 to n do
    kept := i :: !kept
  done;
  ignore (Sys.opaque_identity !kept)

let[@inline never] middle () =
  while Sys.time () < 0.3 do
    leaf 100_000
  done

let[@inline never] outer () = try middle () with Not_found -> ()

let () =
  outer ();
  print_newline ()
